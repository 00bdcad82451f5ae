// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// The reshape splits "x", and both parts keep its origin.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> tensor<2x4xf32> {
  %0 = stablehlo.reshape %a : (tensor<8xf32>) -> tensor<2x4xf32>
  %1 = stablehlo.abs %0 : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}
