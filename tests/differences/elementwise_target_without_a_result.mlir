// PASSES: func.func(sdy-populate-op-sharding-rules)
// ERROR: give it an sdy.sharding_rule
func.func @main(%a: tensor<8xf32>) {
  stablehlo.custom_call @MoveToHost(%a) {has_side_effect = true} : (tensor<8xf32>) -> ()
  return
}
