// PASSES: func.func(sdy-populate-op-sharding-rules{conservative-propagation=true})
// Only the dimension whose size changes is blocked.
func.func @main(%a: tensor<4x6x3xf32>, %b: tensor<f32>) -> tensor<4x6x5xf32> {
  %0 = stablehlo.pad %a, %b, low = [0, 1, 0], high = [0, -1, 0], interior = [0, 0, 1] : (tensor<4x6x3xf32>, tensor<f32>) -> tensor<4x6x5xf32>
  return %0 : tensor<4x6x5xf32>
}
