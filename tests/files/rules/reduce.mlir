// PASSES: func.func(sdy-populate-op-sharding-rules)
// A reduced dimension is a reduction.
func.func @main(%a: tensor<2x4x6xf32>, %b: tensor<f32>) -> tensor<4xf32> {
  %0 = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.maximum %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {dimensions = array<i64: 2, 0>} : (tensor<2x4x6xf32>, tensor<f32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
