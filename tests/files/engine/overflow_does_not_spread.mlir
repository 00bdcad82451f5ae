// PASSES: sdy-basic-propagate
// Half of "z" divides 6; the other half overflows and stays behind.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<24xf32> {sdy.sharding = #sdy.sharding<@m, [{"z"}]>}) -> tensor<6x4xf32> {
  %0 = stablehlo.reshape %a : (tensor<24xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}
