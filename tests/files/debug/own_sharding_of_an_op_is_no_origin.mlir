// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// "y" has edges, but no origin.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}, {?}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{?}, {"y", ?}]>]>} : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
