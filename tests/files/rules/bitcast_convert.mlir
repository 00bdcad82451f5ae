// PASSES: func.func(sdy-populate-op-sharding-rules)
// The extra dimension needs replication.
func.func @same(%a: tensor<4xf32>) -> tensor<4xi32> {
  %0 = stablehlo.bitcast_convert %a : (tensor<4xf32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
func.func @narrower(%a: tensor<4xf32>) -> tensor<4x2xf16> {
  %0 = stablehlo.bitcast_convert %a : (tensor<4xf32>) -> tensor<4x2xf16>
  return %0 : tensor<4x2xf16>
}
func.func @wider(%a: tensor<4x2xf32>) -> tensor<4xf64> {
  %0 = stablehlo.bitcast_convert %a : (tensor<4x2xf32>) -> tensor<4xf64>
  return %0 : tensor<4xf64>
}
