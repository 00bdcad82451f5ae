// PASSES: func.func(sdy-populate-op-sharding-rules)
// Where the shapes part, each side has its own factors until they meet again.
func.func @coprime(%a: tensor<4x3xf32>) -> tensor<3x4xf32> {
  %0 = stablehlo.reshape %a : (tensor<4x3xf32>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}
func.func @meet_again(%a: tensor<6x4x7xf32>) -> tensor<4x6x7xf32> {
  %0 = stablehlo.reshape %a : (tensor<6x4x7xf32>) -> tensor<4x6x7xf32>
  return %0 : tensor<4x6x7xf32>
}
func.func @common_ends(%a: tensor<6x10xf32>) -> tensor<10x6xf32> {
  %0 = stablehlo.reshape %a : (tensor<6x10xf32>) -> tensor<10x6xf32>
  return %0 : tensor<10x6xf32>
}
func.func @long_detour(%a: tensor<5x2x9xf32>) -> tensor<3x3x10xf32> {
  %0 = stablehlo.reshape %a : (tensor<5x2x9xf32>) -> tensor<3x3x10xf32>
  return %0 : tensor<3x3x10xf32>
}
