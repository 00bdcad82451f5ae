// PASSES: sdy-constant-or-scalar-splitter
// Each copy joins both groups, in use-list order.
func.func @main() -> (tensor<8xf32>, tensor<8xf32>) {
  %i = stablehlo.iota dim = 0 : tensor<8xf32>
  sdy.sharding_group %i group_id=3 : tensor<8xf32>
  sdy.sharding_group %i group_id=4 : tensor<8xf32>
  return %i, %i : tensor<8xf32>, tensor<8xf32>
}
