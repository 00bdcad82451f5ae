// PASSES: func.func(sdy-populate-op-sharding-rules)
// The joined dimension is a permutation if all are slices, or all are one value and its slices.
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  %0 = stablehlo.slice %a [0:4] : (tensor<8xf32>) -> tensor<4xf32>
  %1 = stablehlo.slice %b [0:4] : (tensor<8xf32>) -> tensor<4xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %3 = stablehlo.concatenate %0, %a, dim = 0 : (tensor<4xf32>, tensor<8xf32>) -> tensor<12xf32>
  %4 = stablehlo.concatenate %0, %b, dim = 0 : (tensor<4xf32>, tensor<8xf32>) -> tensor<12xf32>
  return
}
