// PASSES: func.func(sdy-populate-op-sharding-rules)
// One factor across each dimension; a scalar operand has none.
func.func @unary(%a: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %0 = stablehlo.tanh %a : (tensor<4x1xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}
func.func @binary(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>) -> tensor<4x6xi1> {
  %0 = stablehlo.compare LT, %a, %b : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
  return %0 : tensor<4x6xi1>
}
func.func @scalar_predicate(%a: tensor<i1>, %b: tensor<4x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = stablehlo.select %a, %b, %c : (tensor<i1>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
func.func @scalar_bounds(%a: tensor<f32>, %b: tensor<4xf32>, %c: tensor<f32>) -> tensor<4xf32> {
  %0 = stablehlo.clamp %a, %b, %c : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @map(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "stablehlo.map"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @empty(%a: tensor<0x4xf32>) -> tensor<0x4xf32> {
  %0 = stablehlo.abs %a : (tensor<0x4xf32>) -> tensor<0x4xf32>
  return %0 : tensor<0x4xf32>
}
