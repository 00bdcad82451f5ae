// PASSES: func.func(sdy-populate-op-sharding-rules{conservative-propagation=true})
// The windowed dimensions are blocked.
func.func @main(%a: tensor<4x6x9xf32>, %b: tensor<f32>) -> tensor<4x6x7xf32> {
  %0 = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {window_dilations = array<i64: 1, 2, 1>, window_dimensions = array<i64: 1, 1, 3>} : (tensor<4x6x9xf32>, tensor<f32>) -> tensor<4x6x7xf32>
  return %0 : tensor<4x6x7xf32>
}
