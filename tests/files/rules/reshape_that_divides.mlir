// PASSES: func.func(sdy-populate-op-sharding-rules)
// Dimensions are cut into the factors that both shapes share.
func.func @split(%a: tensor<24xf32>) -> tensor<4x6xf32> {
  %0 = stablehlo.reshape %a : (tensor<24xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
func.func @merge(%a: tensor<2x4x6xf32>) -> tensor<8x6xf32> {
  %0 = stablehlo.reshape %a : (tensor<2x4x6xf32>) -> tensor<8x6xf32>
  return %0 : tensor<8x6xf32>
}
func.func @regroup(%a: tensor<8x4xf32>) -> tensor<2x16xf32> {
  %0 = stablehlo.reshape %a : (tensor<8x4xf32>) -> tensor<2x16xf32>
  return %0 : tensor<2x16xf32>
}
func.func @ones(%a: tensor<1x4x1xf32>) -> tensor<4x1xf32> {
  %0 = stablehlo.reshape %a : (tensor<1x4x1xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}
func.func @scalar(%a: tensor<1x1xf32>) -> tensor<f32> {
  %0 = stablehlo.reshape %a : (tensor<1x1xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
