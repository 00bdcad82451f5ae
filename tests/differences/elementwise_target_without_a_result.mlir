// PASSES: func.func(sdy-populate-op-sharding-rules)
// OUTPUT: @MoveToHost(%arg0) {has_side_effect = true} :
func.func @main(%a: tensor<8xf32>) {
  stablehlo.custom_call @MoveToHost(%a) {has_side_effect = true} : (tensor<8xf32>) -> ()
  return
}
