// PASSES: func.func(sdy-populate-op-sharding-rules)
// ERROR: give it an sdy.sharding_rule
func.func @main(%a: tensor<8xf32>) {
  %0:2 = stablehlo.custom_call @Eigh(%a) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  return
}
