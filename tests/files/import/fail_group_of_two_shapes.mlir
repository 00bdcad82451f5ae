// PASSES: sdy-sharding-group-import
// ERROR: shape
func.func @main(%a: tensor<8xf32>, %b: tensor<4xf32>) {
  sdy.sharding_group %a group_id=0 : tensor<8xf32>
  sdy.sharding_group %b group_id=0 : tensor<4xf32>
  return
}
