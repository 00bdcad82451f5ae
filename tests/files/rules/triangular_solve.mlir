// PASSES: func.func(sdy-populate-op-sharding-rules)
// The side and the transposition decide which dimensions pair up.
func.func @left(%a: tensor<2x4x4xf32>, %b: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>, unit_diagonal = false} : (tensor<2x4x4xf32>, tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
func.func @left_transposed(%a: tensor<2x4x4xf32>, %b: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, transpose_a = #stablehlo<transpose TRANSPOSE>, unit_diagonal = false} : (tensor<2x4x4xf32>, tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
func.func @right(%a: tensor<2x6x6xf32>, %b: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = "stablehlo.triangular_solve"(%a, %b) {left_side = false, lower = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>, unit_diagonal = false} : (tensor<2x6x6xf32>, tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
func.func @right_adjoint(%a: tensor<2x6x6xf32>, %b: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = "stablehlo.triangular_solve"(%a, %b) {left_side = false, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false} : (tensor<2x6x6xf32>, tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
