// PASSES: func.func(sdy-populate-op-sharding-rules)
// A smaller dimension of the update has a factor of its own.
func.func @main(%a: tensor<4x6xf32>, %b: tensor<4x2xf32>, %c: tensor<i32>, %d: tensor<i32>) -> tensor<4x6xf32> {
  %0 = stablehlo.dynamic_update_slice %a, %b, %c, %d : (tensor<4x6xf32>, tensor<4x2xf32>, tensor<i32>, tensor<i32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
