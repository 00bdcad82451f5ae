// PASSES: sdy-constant-or-scalar-splitter
// Three uses make three constants.
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %c = stablehlo.constant dense<1.0> : tensor<8xf32>
  %0 = stablehlo.add %a, %c : tensor<8xf32>
  return %0, %c, %c : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
