// PASSES: func.func(sdy-populate-op-sharding-rules)
// The matrix dimensions need replication.
func.func @main(%a: tensor<2x4x4xf32>) -> tensor<2x4x4xf32> {
  %0 = "stablehlo.cholesky"(%a) : (tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  return %0 : tensor<2x4x4xf32>
}
