// PASSES: sdy-apply-sharding-constraints
// The cosine reads the end of the chain; the earlier sine and @main's return don't.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = stablehlo.sine %a : tensor<8xf32>
  %1 = sdy.sharding_constraint %a <@m, [{"x"}]> : tensor<8xf32>
  %2 = sdy.sharding_constraint %1 <@m, [{"y"}]> : tensor<8xf32>
  %3 = stablehlo.cosine %a : tensor<8xf32>
  return %a, %0, %3 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
