// PASSES: sdy-constant-or-scalar-splitter
// The unused abs of an argument stays.
func.func @main(%a: tensor<8xf32>) {
  %c = stablehlo.constant dense<1.0> : tensor<8xf32>
  %0 = stablehlo.negate %c : tensor<8xf32>
  %1 = stablehlo.abs %a : tensor<8xf32>
  return
}
