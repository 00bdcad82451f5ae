// PASSES: sdy-remove-sharding-groups
// Their members stay.
func.func @main(%a: tensor<8xf32>) {
  %0 = stablehlo.abs %a : tensor<8xf32>
  sdy.sharding_group %0 group_id=0 : tensor<8xf32>
  return
}
