// PASSES: func.func(sdy-populate-op-sharding-rules)
// Only the batch dimensions are plain. Cholesky has no rule unless it is square.
func.func @cholesky(%a: tensor<2x4x4xf32>) -> tensor<2x4x4xf32> {
  %0 = stablehlo.custom_call @Cholesky(%a) : (tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  return %0 : tensor<2x4x4xf32>
}
func.func @not_square(%a: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = stablehlo.custom_call @Cholesky(%a) : (tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
func.func @eigh(%a: tensor<2x4x4xf32>) -> (tensor<2x4x4xf32>, tensor<2x4xf32>) {
  %0:2 = stablehlo.custom_call @Eigh(%a) : (tensor<2x4x4xf32>) -> (tensor<2x4x4xf32>, tensor<2x4xf32>)
  return %0#0, %0#1 : tensor<2x4x4xf32>, tensor<2x4xf32>
}
func.func @qr(%a: tensor<2x6x4xf32>) -> (tensor<2x6x4xf32>, tensor<2x4xf32>) {
  %0:2 = stablehlo.custom_call @Qr(%a) : (tensor<2x6x4xf32>) -> (tensor<2x6x4xf32>, tensor<2x4xf32>)
  return %0#0, %0#1 : tensor<2x6x4xf32>, tensor<2x4xf32>
}
func.func @lu(%a: tensor<2x6x4xf32>) -> (tensor<2x6x4xf32>, tensor<2x4xi32>, tensor<2x6xi32>) {
  %0:3 = stablehlo.custom_call @LuDecomposition(%a) : (tensor<2x6x4xf32>) -> (tensor<2x6x4xf32>, tensor<2x4xi32>, tensor<2x6xi32>)
  return %0#0, %0#1, %0#2 : tensor<2x6x4xf32>, tensor<2x4xi32>, tensor<2x6xi32>
}
func.func @householder(%a: tensor<2x6x4xf32>, %b: tensor<2x3xf32>) -> tensor<2x6x4xf32> {
  %0 = stablehlo.custom_call @ProductOfElementaryHouseholderReflectors(%a, %b) : (tensor<2x6x4xf32>, tensor<2x3xf32>) -> tensor<2x6x4xf32>
  return %0 : tensor<2x6x4xf32>
}
