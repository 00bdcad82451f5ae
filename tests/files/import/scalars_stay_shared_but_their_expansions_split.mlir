// PASSES: sdy-constant-or-scalar-splitter
// Both broadcasts read the one scalar, which needn't be a constant.
func.func @main(%a: tensor<8xf32>, %s: tensor<f32>) -> tensor<8xf32> {
  %b = stablehlo.broadcast_in_dim %s, dims = [] : (tensor<f32>) -> tensor<8xf32>
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  %1 = stablehlo.multiply %0, %b : tensor<8xf32>
  return %1 : tensor<8xf32>
}
