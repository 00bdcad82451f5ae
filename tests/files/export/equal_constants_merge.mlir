// PASSES: func.func(sdy-constant-or-scalar-merger)
// Only the second equals an earlier one, sharding included. Iotas never merge.
sdy.mesh @m = <["x"=2]>
func.func @main() -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = sdy.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>} dense<1.0> : tensor<8xf32>
  %1 = sdy.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>} dense<1.0> : tensor<8xf32>
  %2 = sdy.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x", ?}]>]>} dense<1.0> : tensor<8xf32>
  %3 = stablehlo.iota dim = 0 : tensor<8xf32>
  %4 = stablehlo.iota dim = 0 : tensor<8xf32>
  return %0, %1, %2, %3, %4 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
