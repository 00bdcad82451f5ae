// PASSES: func.func(sdy-populate-op-sharding-rules)
// A stretched dimension keeps a factor of size 1 to itself.
func.func @main(%a: tensor<4x1x1xf32>) -> tensor<7x1x2x4xf32> {
  %0 = stablehlo.broadcast_in_dim %a, dims = [3, 0, 1] : (tensor<4x1x1xf32>) -> tensor<7x1x2x4xf32>
  return %0 : tensor<7x1x2x4xf32>
}
