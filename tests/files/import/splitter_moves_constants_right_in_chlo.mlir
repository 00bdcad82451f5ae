// PASSES: sdy-constant-or-scalar-splitter
// Only where MLIR knows that the op is commutative.
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %c = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = chlo.broadcast_add %c, %a : (tensor<f32>, tensor<8xf32>) -> tensor<8xf32>
  %1 = chlo.broadcast_subtract %c, %0 : (tensor<f32>, tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
