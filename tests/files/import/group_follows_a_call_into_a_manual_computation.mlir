// PASSES: sdy-sharding-group-import
// @f runs inside the computation, so the group doesn't cross its boundary.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>) {
  sdy.manual_computation(%a) in_shardings=[<@m, [{}]>] out_shardings=[] manual_axes={"x"} (%b: tensor<8xf32>) {
    func.call @f(%b) : (tensor<8xf32>) -> ()
    sdy.sharding_group %b group_id=5 : tensor<8xf32>
    sdy.return
  } : (tensor<8xf32>) -> ()
  return
}
func.func private @f(%a: tensor<8xf32>) {
  sdy.sharding_group %a group_id=5 : tensor<8xf32>
  return
}
