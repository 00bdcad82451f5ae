// PASSES: func.func(sdy-populate-op-sharding-rules)
// A reversed dimension is a permutation.
func.func @main(%a: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = "stablehlo.reverse"(%a) {dimensions = array<i64: 1>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
