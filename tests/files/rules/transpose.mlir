// PASSES: func.func(sdy-populate-op-sharding-rules)
// Factors are numbered by the result.
func.func @main(%a: tensor<2x4x6xf32>) -> tensor<4x6x2xf32> {
  %0 = stablehlo.transpose %a, dims = [1, 2, 0] : (tensor<2x4x6xf32>) -> tensor<4x6x2xf32>
  return %0 : tensor<4x6x2xf32>
}
