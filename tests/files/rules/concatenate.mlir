// PASSES: func.func(sdy-populate-op-sharding-rules)
// The joined dimension needs replication.
func.func @main(%a: tensor<4x2xf32>, %b: tensor<4x7xf32>) -> tensor<4x9xf32> {
  %0 = stablehlo.concatenate %a, %b, dim = 1 : (tensor<4x2xf32>, tensor<4x7xf32>) -> tensor<4x9xf32>
  return %0 : tensor<4x9xf32>
}
