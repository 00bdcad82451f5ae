// PASSES: sdy-user-priority-propagate
// %a is closed in the first round, so "x" never gets through it to %0.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}p1]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %c: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = stablehlo.abs %a : tensor<8xf32>
  %1 = stablehlo.add %a, %b : tensor<8xf32>
  %2 = stablehlo.add %0, %c : tensor<8xf32>
  return %1, %2 : tensor<8xf32>, tensor<8xf32>
}
