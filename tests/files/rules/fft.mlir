// PASSES: func.func(sdy-populate-op-sharding-rules)
// The transformed dimensions need replication; the last is blocked if its size changes.
func.func @complex(%a: tensor<2x4x8xcomplex<f32>>) -> tensor<2x4x8xcomplex<f32>> {
  %0 = stablehlo.fft %a, type = FFT, length = [8] : (tensor<2x4x8xcomplex<f32>>) -> tensor<2x4x8xcomplex<f32>>
  return %0 : tensor<2x4x8xcomplex<f32>>
}
func.func @real(%a: tensor<2x4x8xf32>) -> tensor<2x4x5xcomplex<f32>> {
  %0 = stablehlo.fft %a, type = RFFT, length = [4, 8] : (tensor<2x4x8xf32>) -> tensor<2x4x5xcomplex<f32>>
  return %0 : tensor<2x4x5xcomplex<f32>>
}
func.func @inverse_real(%a: tensor<2x5xcomplex<f32>>) -> tensor<2x8xf32> {
  %0 = stablehlo.fft %a, type = IRFFT, length = [8] : (tensor<2x5xcomplex<f32>>) -> tensor<2x8xf32>
  return %0 : tensor<2x8xf32>
}
