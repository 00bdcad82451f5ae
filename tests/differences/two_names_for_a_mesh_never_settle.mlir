// PASSES: sdy-aggressive-propagate
// ERROR: does not settle
sdy.mesh @m = <["x"=2, "y"=2]>
sdy.mesh @n = <["x"=2, "y"=2]>
func.func @main(%a: tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>}, %b: tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@n, [{"x"}, {"y"}]>}, %c: tensor<16xf32>) -> (tensor<f32>, tensor<f32>) {
  %0 = stablehlo.custom_call @f(%a, %c) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [ij])->([]) {i=4, j=4}, custom>} : (tensor<4x4xf32>, tensor<16xf32>) -> tensor<f32>
  %1 = stablehlo.custom_call @f(%b, %c) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [ij])->([]) {i=4, j=4}, custom>} : (tensor<4x4xf32>, tensor<16xf32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}
