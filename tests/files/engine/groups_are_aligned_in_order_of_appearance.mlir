// PASSES: sdy-basic-propagate
// Group 7 is first, so the constraints of group 3 end up on top.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}, %c: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %d: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}) {
  sdy.sharding_group %a group_id=7 : tensor<8xf32>
  sdy.sharding_group %b group_id=7 : tensor<8xf32>
  sdy.sharding_group %c group_id=3 : tensor<8xf32>
  sdy.sharding_group %d group_id=3 : tensor<8xf32>
  return
}
