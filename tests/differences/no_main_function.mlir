// PASSES: sdy-propagation-pipeline
// ERROR: main
func.func @encode(%a: tensor<8xf32>) -> tensor<8xf32> {
  return %a : tensor<8xf32>
}
func.func @decode(%a: tensor<8xf32>) -> tensor<8xf32> {
  return %a : tensor<8xf32>
}
