// PASSES: sdy-basic-propagate
// OUTPUT: %arg1: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}]>}
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %b: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  %1 = call @same(%b) : (tensor<8xf32>) -> tensor<8xf32>
  %2 = call @same(%1) : (tensor<8xf32>) -> tensor<8xf32>
  return %0, %2 : tensor<8xf32>, tensor<8xf32>
}
func.func private @same(%a: tensor<8xf32>) -> tensor<8xf32> {
  return %a : tensor<8xf32>
}
