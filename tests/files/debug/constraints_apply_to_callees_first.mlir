// PASSES: sdy-apply-sharding-constraints{debug-propagation-edge-sharding=true}
// The step in @f is numbered before that in @main.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32>) {
  %0 = sdy.sharding_constraint %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  call @f(%0) : (tensor<8x8xf32>) -> ()
  return
}
func.func private @f(%b: tensor<8x8xf32>) {
  %0 = sdy.sharding_constraint %b <@m, [{}, {"y"}]> : tensor<8x8xf32>
  return
}
