// PASSES: func.func(sdy-populate-op-sharding-rules)
// A named dimension has one factor on each side, and both need replication.
func.func @all_gather(%a: tensor<4x6xf32>) -> tensor<8x6xf32> {
  %0 = "stablehlo.all_gather"(%a) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x6xf32>) -> tensor<8x6xf32>
  return %0 : tensor<8x6xf32>
}
func.func @reduce_scatter(%a: tensor<4x6xf32>) -> tensor<4x3xf32> {
  %0 = "stablehlo.reduce_scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %r = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) {scatter_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x6xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}
func.func @all_to_all(%a: tensor<4x6x7xf32>) -> tensor<8x3x7xf32> {
  %0 = "stablehlo.all_to_all"(%a) {concat_dimension = 0 : i64, split_count = 2 : i64, split_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x6x7xf32>) -> tensor<8x3x7xf32>
  return %0 : tensor<8x3x7xf32>
}
func.func @all_to_all_in_place(%a: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = "stablehlo.all_to_all"(%a) {concat_dimension = 0 : i64, split_count = 2 : i64, split_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
