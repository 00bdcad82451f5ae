// PASSES: sdy-update-non-divisible-input-output-shardings
// Of "z", only half divides the local size 6.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<12xf32>) -> tensor<12xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"x", "z"}]>] out_shardings=[<@m, [{"x", "z"}]>] manual_axes={"x"} (%b: tensor<6xf32>) {
    sdy.return %b : tensor<6xf32>
  } : (tensor<12xf32>) -> tensor<12xf32>
  return %0 : tensor<12xf32>
}
