// PASSES: sdy-constant-or-scalar-splitter
// Within one copy the iota is still shared.
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %i = stablehlo.iota dim = 0 : tensor<8xf32>
  %n = stablehlo.negate %i : tensor<8xf32>
  %e = stablehlo.add %i, %n : tensor<8xf32>
  %0 = stablehlo.multiply %a, %e : tensor<8xf32>
  return %0, %e : tensor<8xf32>, tensor<8xf32>
}
