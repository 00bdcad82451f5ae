// PASSES: func.func(sdy-populate-op-sharding-rules)
// Only a window that spans its dimension is plain.
func.func @rows(%a: tensor<12x8xf32>, %b: tensor<3xi32>) -> tensor<3x8xf32> {
  %0 = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 8>} : (tensor<12x8xf32>, tensor<3xi32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}
func.func @batched_windows(%a: tensor<12x8x3xf32>, %b: tensor<2x3xi32>) -> tensor<1x3x4xf32> {
  %0 = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [0, 2], operand_batching_dims = [2], start_indices_batching_dims = [1], start_index_map = [0, 1], index_vector_dim = 0>, slice_sizes = array<i64: 1, 4, 1>} : (tensor<12x8x3xf32>, tensor<2x3xi32>) -> tensor<1x3x4xf32>
  return %0 : tensor<1x3x4xf32>
}
