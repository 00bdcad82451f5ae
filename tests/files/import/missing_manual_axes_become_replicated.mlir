// PASSES: sdy-manual-axes-cleanup
// The manual axes are sorted too, and the rest of "z" counts as missing.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"z":(1)2}]>] out_shardings=[<@m, [{"x"}]>] manual_axes={"z", "x"} (%b: tensor<4xf32>) {
    sdy.return %b : tensor<4xf32>
  } : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
