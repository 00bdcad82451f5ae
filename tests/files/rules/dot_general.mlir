// PASSES: func.func(sdy-populate-op-sharding-rules)
// Batch, left, right, then contracted dimensions, with the pairs as listed.
func.func @main(%a: tensor<2x4x3x8xf32>, %b: tensor<3x2x6x8xf32>) -> tensor<3x2x4x6xf32> {
  %0 = stablehlo.dot_general %a, %b, batching_dims = [2, 0] x [0, 1], contracting_dims = [3] x [3] : (tensor<2x4x3x8xf32>, tensor<3x2x6x8xf32>) -> tensor<3x2x4x6xf32>
  return %0 : tensor<3x2x4x6xf32>
}
