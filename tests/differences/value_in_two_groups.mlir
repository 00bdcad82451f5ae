// PASSES: sdy-basic-propagate
// ERROR: run sdy-sharding-group-import first
func.func @main(%a: tensor<8xf32>) {
  sdy.sharding_group %a group_id=0 : tensor<8xf32>
  sdy.sharding_group %a group_id=1 : tensor<8xf32>
  return
}
