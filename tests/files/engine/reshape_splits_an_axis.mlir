// PASSES: sdy-basic-propagate
// "z" covers the first dimension with its major half, and the rest goes to the second.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<16xf32> {sdy.sharding = #sdy.sharding<@m, [{"z"}]>}) -> tensor<2x8xf32> {
  %0 = stablehlo.reshape %a : (tensor<16xf32>) -> tensor<2x8xf32>
  return %0 : tensor<2x8xf32>
}
