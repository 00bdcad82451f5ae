// PASSES: sdy-apply-sharding-constraints{debug-sharding-origins=true debug-propagation-edge-sharding=true},sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// Copying the constraint is step 0. The second result has no origin, so it gets {}.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0:2 = stablehlo.custom_call @two(%a) : (tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>)
  %1 = sdy.sharding_constraint %0#0 <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %2 = stablehlo.add %1, %a : tensor<8x8xf32>
  return %2, %0#1 : tensor<8x8xf32>, tensor<8x8xf32>
}
