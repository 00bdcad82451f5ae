// PASSES: sdy-basic-propagate
// "y" would need a strided layout, as "x" doesn't fill the first dimension.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>}) -> tensor<16xf32> {
  %0 = stablehlo.reshape %a : (tensor<4x4xf32>) -> tensor<16xf32>
  return %0 : tensor<16xf32>
}
