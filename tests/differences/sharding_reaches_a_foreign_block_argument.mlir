// PASSES: sdy-basic-propagate
// ERROR: cannot hold one
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) {
  "other.loop"() ({
  ^bb0(%b: tensor<8xf32>):
    %0 = stablehlo.add %a, %b : tensor<8xf32>
    "other.yield"(%0) : (tensor<8xf32>) -> ()
  }) : () -> ()
  return
}
