// PASSES: sdy-basic-propagate
// %b stays unsharded.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %b: tensor<8xf32>) {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return
}
