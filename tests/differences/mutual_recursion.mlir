// PASSES: sdy-propagation-pipeline
// ERROR: recurs
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = call @ping(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @ping(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = call @pong(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @pong(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = call @ping(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
