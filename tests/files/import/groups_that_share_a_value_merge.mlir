// PASSES: sdy-sharding-group-import
// 7 swallows 9, and is numbered last because it first appears last.
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>, %d: tensor<8xf32>) {
  sdy.sharding_group %a group_id=9 : tensor<8xf32>
  sdy.sharding_group %b group_id=2 : tensor<8xf32>
  sdy.sharding_group %c group_id=5 : tensor<8xf32>
  sdy.sharding_group %d group_id=7 : tensor<8xf32>
  sdy.sharding_group %d group_id=9 : tensor<8xf32>
  return
}
