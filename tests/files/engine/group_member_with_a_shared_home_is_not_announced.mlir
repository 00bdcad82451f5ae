// PASSES: sdy-basic-propagate
// The edge gets "x" through the loop's argument, so the abs, which was passed, never hears of it.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>, %p: tensor<i1>) {
  %0 = stablehlo.while(%i = %a) : tensor<8xf32>
  cond {
    stablehlo.return %p : tensor<i1>
  } do {
    sdy.sharding_group %i group_id=0 : tensor<8xf32>
    stablehlo.return %a : tensor<8xf32>
  }
  %1 = sdy.data_flow_edge %0 : tensor<8xf32>
  sdy.sharding_group %1 group_id=0 : tensor<8xf32>
  %2 = stablehlo.abs %1 : tensor<8xf32>
  stablehlo.custom_call @keep(%2) {has_side_effect = true} : (tensor<8xf32>) -> ()
  sdy.sharding_group %b group_id=0 : tensor<8xf32>
  %3 = sdy.sharding_constraint %b <@m, [{"x"}]> : tensor<8xf32>
  return
}
