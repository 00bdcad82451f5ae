// PASSES: sdy-basic-propagate
// The two halves of "z" meet again.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<2x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2}, {"z":(2)2}]>}) -> tensor<16xf32> {
  %0 = stablehlo.reshape %a : (tensor<2x8xf32>) -> tensor<16xf32>
  return %0 : tensor<16xf32>
}
