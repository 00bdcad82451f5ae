// PASSES: func.func(sdy-populate-op-sharding-rules)
// The groups are a factor of their own.
func.func @feature_groups(%a: tensor<2x8x5xf32>, %b: tensor<4x6x1xf32>) -> tensor<2x6x5xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<2x8x5xf32>, tensor<4x6x1xf32>) -> tensor<2x6x5xf32>
  return %0 : tensor<2x6x5xf32>
}
func.func @depthwise(%a: tensor<2x8x5xf32>, %b: tensor<1x8x1xf32>) -> tensor<2x8x5xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 8 : i64} : (tensor<2x8x5xf32>, tensor<1x8x1xf32>) -> tensor<2x8x5xf32>
  return %0 : tensor<2x8x5xf32>
}
func.func @batch_groups(%a: tensor<4x8x5xf32>, %b: tensor<8x6x1xf32>) -> tensor<2x6x5xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {} {batch_group_count = 2 : i64, feature_group_count = 1 : i64} : (tensor<4x8x5xf32>, tensor<8x6x1xf32>) -> tensor<2x6x5xf32>
  return %0 : tensor<2x6x5xf32>
}
