// PASSES: symbol-dce
// An attribute keeps a function alive; a custom call's target and a dead caller don't.
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.custom_call @target(%a) {called_computations = [@named]} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @named() {
  return
}
func.func private @target(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = call @below(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @below(%a: tensor<8xf32>) -> tensor<8xf32> {
  return %a : tensor<8xf32>
}
func.func @uncalled_but_public() {
  return
}
