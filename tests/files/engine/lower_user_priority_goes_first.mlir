// PASSES: sdy-user-priority-propagate
// The result follows %b.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}p2]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}p1]>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}
