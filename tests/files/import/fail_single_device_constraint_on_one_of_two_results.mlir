// PASSES: sdy-apply-sharding-constraints
// ERROR: single-device
// The other result is filled with open dimensions, which that mesh doesn't allow.
sdy.mesh @one = <[], device_ids=[0]>
func.func @main(%a: tensor<8xf32>) {
  %0:2 = stablehlo.custom_call @split(%a) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  %1 = sdy.sharding_constraint %0#1 <@one, []> : tensor<8xf32>
  return
}
