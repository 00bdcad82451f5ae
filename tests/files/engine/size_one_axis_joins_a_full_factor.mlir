// PASSES: sdy-basic-propagate
// "o" goes to the first dimension although "x" has filled it.
sdy.mesh @m = <["x"=2, "o"=1, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "o", "y"}]>}) -> tensor<2x4xf32> {
  %0 = stablehlo.reshape %a : (tensor<8xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
