// PASSES: func.func(sdy-populate-op-sharding-rules)
// A dimension that shrinks is a permutation.
func.func @main(%a: tensor<4x6xf32>) -> tensor<4x3xf32> {
  %0 = stablehlo.slice %a [0:4, 1:4] : (tensor<4x6xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}
