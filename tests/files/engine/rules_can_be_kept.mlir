// PASSES: sdy-basic-propagate{keep-sharding-rules=true}
// The op keeps the rule that it was given at its first visit.
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.abs %a : tensor<8xf32>
  return %0 : tensor<8xf32>
}
