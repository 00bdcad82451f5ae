// PASSES: func.func(sdy-populate-op-sharding-rules)
// The indices are a reduction only if the body is one.
func.func @add_rows(%a: tensor<12x8xf32>, %b: tensor<3x1xi32>, %c: tensor<3x8xf32>) -> tensor<12x8xf32> {
  %0 = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<12x8xf32>, tensor<3x1xi32>, tensor<3x8xf32>) -> tensor<12x8xf32>
  return %0 : tensor<12x8xf32>
}
func.func @subtract_parts(%a: tensor<12x8xf32>, %b: tensor<3x1xi32>, %c: tensor<3x2xf32>) -> tensor<12x8xf32> {
  %0 = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.subtract %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<12x8xf32>, tensor<3x1xi32>, tensor<3x2xf32>) -> tensor<12x8xf32>
  return %0 : tensor<12x8xf32>
}
