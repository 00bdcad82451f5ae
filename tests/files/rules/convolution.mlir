// PASSES: func.func(sdy-populate-op-sharding-rules)
// The positions and the window share an input dimension, the larger first.
func.func @pointwise(%a: tensor<2x4x12xf32>, %b: tensor<4x6x1xf32>) -> tensor<2x6x12xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x12xf32>, tensor<4x6x1xf32>) -> tensor<2x6x12xf32>
  return %0 : tensor<2x6x12xf32>
}
func.func @strided(%a: tensor<2x4x12xf32>, %b: tensor<4x6x3xf32>) -> tensor<2x6x4xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {stride = [3]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x12xf32>, tensor<4x6x3xf32>) -> tensor<2x6x4xf32>
  return %0 : tensor<2x6x4xf32>
}
func.func @padded(%a: tensor<2x4x12xf32>, %b: tensor<4x6x5xf32>) -> tensor<2x6x12xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {pad = [[2, 2]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x12xf32>, tensor<4x6x5xf32>) -> tensor<2x6x12xf32>
  return %0 : tensor<2x6x12xf32>
}
func.func @large_window(%a: tensor<2x4x12xf32>, %b: tensor<4x6x11xf32>) -> tensor<2x6x2xf32> {
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[i, o, 0]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x12xf32>, tensor<4x6x11xf32>) -> tensor<2x6x2xf32>
  return %0 : tensor<2x6x2xf32>
}
