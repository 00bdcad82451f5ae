// PASSES: sdy-basic-propagate
// The reshard, the barrier and the pure custom call go.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>) {
  %0 = sdy.sharding_constraint %a <@m, [{"x"}]> : tensor<8xf32>
  %1 = sdy.reshard %a <@m, [{"y"}]> : tensor<8xf32>
  %2 = sdy.propagation_barrier %a allowed_direction=NONE : tensor<8xf32>
  %3 = stablehlo.custom_call @pure(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %4 = stablehlo.custom_call @effect(%a) {has_side_effect = true} : (tensor<8xf32>) -> tensor<8xf32>
  %5 = "other.op"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %6 = "stablehlo.collective_permute"(%a) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<8xf32>) -> tensor<8xf32>
  return
}
