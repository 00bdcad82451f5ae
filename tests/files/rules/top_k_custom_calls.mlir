// PASSES: func.func(sdy-populate-op-sharding-rules)
// The dimension that shrinks is blocked in the results.
func.func @exact(%a: tensor<4x8xf32>) -> (tensor<4x2xf32>, tensor<4x2xi32>) {
  %0:2 = stablehlo.custom_call @mhlo.topk(%a) : (tensor<4x8xf32>) -> (tensor<4x2xf32>, tensor<4x2xi32>)
  return %0#0, %0#1 : tensor<4x2xf32>, tensor<4x2xi32>
}
func.func @approximate(%a: tensor<8x4xf32>, %b: tensor<8x4xi32>, %c: tensor<f32>, %d: tensor<i32>) -> (tensor<2x4xf32>, tensor<2x4xi32>) {
  %0:2 = stablehlo.custom_call @ApproxTopK(%a, %b, %c, %d) : (tensor<8x4xf32>, tensor<8x4xi32>, tensor<f32>, tensor<i32>) -> (tensor<2x4xf32>, tensor<2x4xi32>)
  return %0#0, %0#1 : tensor<2x4xf32>, tensor<2x4xi32>
}
