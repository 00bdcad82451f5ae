// PASSES: func.func(sdy-populate-op-sharding-rules)
// OUTPUT: ([j, i], [j])->([k, i], [k])
func.func @main(%a: tensor<2x8xf32>, %b: tensor<8xf32>) {
  %0:2 = "stablehlo.all_gather"(%a, %b) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x8xf32>, tensor<8xf32>) -> (tensor<4x8xf32>, tensor<16xf32>)
  return
}
