// PASSES: func.func(sdy-populate-op-sharding-rules)
// The state is blocked, and the bits are free.
func.func @main(%a: tensor<2xui64>) -> (tensor<2xui64>, tensor<4x6xui32>) {
  %0:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4x6xui32>)
  return %0#0, %0#1 : tensor<2xui64>, tensor<4x6xui32>
}
