// PASSES: func.func(sdy-populate-op-sharding-rules)
// Each of these is a wall.
func.func @lapack(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = stablehlo.custom_call @lapack_spotrf_ffi(%a) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
func.func @sharding(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @Sharding(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @chlo(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "chlo.sinh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @broadcast(%a: tensor<4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.broadcast %a, sizes = [2] : (tensor<4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
func.func @empty_reshape(%a: tensor<0x4xf32>) -> tensor<4x0xf32> {
  %0 = stablehlo.reshape %a : (tensor<0x4xf32>) -> tensor<4x0xf32>
  return %0 : tensor<4x0xf32>
}
func.func @quantize(%a: tensor<4xf32>) -> (tensor<4x!quant.uniform<i8:f32, 0.5>>) {
  %0 = stablehlo.uniform_quantize %a : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.5>>
  return %0 : tensor<4x!quant.uniform<i8:f32, 0.5>>
}
func.func @unregistered(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "other.op"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
