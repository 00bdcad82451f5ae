// PASSES: sdy-apply-sharding-constraints
// Fully open counts as unannotated.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}]>}) {
  %0 = sdy.sharding_constraint %a <@m, [{"x"}]> : tensor<8xf32>
  return
}
