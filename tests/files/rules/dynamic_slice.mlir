// PASSES: func.func(sdy-populate-op-sharding-rules)
// A dimension that shrinks needs replication and is blocked.
func.func @main(%a: tensor<4x6xf32>, %b: tensor<i32>, %c: tensor<i32>) -> tensor<4x2xf32> {
  %0 = stablehlo.dynamic_slice %a, %b, %c, sizes = [4, 2] : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}
