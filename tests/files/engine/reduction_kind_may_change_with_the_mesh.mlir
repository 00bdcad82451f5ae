// PASSES: sdy-basic-propagate
// On equal meshes, the verifier would refuse this.
sdy.mesh @m = <["x"=2]>
sdy.mesh @n = <["x"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{}], unreduced=max{"x"}>}) {
  %0 = sdy.sharding_constraint %a <@n, [{}], unreduced={"x"}> : tensor<8xf32>
  return
}
