// PASSES: sdy-apply-sharding-constraints
// %a has an open demand, %b two different ones, and %c a sharding of its own.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", ?}]>}) {
  %0 = sdy.sharding_constraint %a <@m, [{"x", ?}]> : tensor<8xf32>
  %1 = sdy.sharding_constraint %b <@m, [{"x"}]> : tensor<8xf32>
  %2 = sdy.sharding_constraint %b <@m, [{"y"}]> : tensor<8xf32>
  %3 = sdy.sharding_constraint %c <@m, [{"x"}]> : tensor<8xf32>
  return
}
