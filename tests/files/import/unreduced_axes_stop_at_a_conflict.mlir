// PASSES: sdy-apply-sharding-constraints
// One operand uses "y", one is unreduced already, and one comes from a constraint.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>) {
  %0 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"y"}]>]>} : tensor<8xf32>
  %1 = stablehlo.reshape %0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}], unreduced={"x", "y"}>]>} : (tensor<8xf32>) -> tensor<8xf32>
  %2 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}], unreduced={"x"}>]>} : tensor<8xf32>
  %3 = stablehlo.reshape %2 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}], unreduced={"y"}>]>} : (tensor<8xf32>) -> tensor<8xf32>
  %4 = sdy.sharding_constraint %a <@m, [{?}]> : tensor<8xf32>
  %5 = stablehlo.reshape %4 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}], unreduced={"y"}>]>} : (tensor<8xf32>) -> tensor<8xf32>
  return
}
