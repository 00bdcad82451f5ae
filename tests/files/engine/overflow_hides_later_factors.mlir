// PASSES: sdy-aggressive-propagate
// "x" overflows the first factor of %a, which then takes nothing from the other two.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<48xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}]>}) -> tensor<3x4x4xf32> {
  %0 = stablehlo.reshape %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{?}, {?}, {"y", ?}]>]>} : (tensor<48xf32>) -> tensor<3x4x4xf32>
  return %0 : tensor<3x4x4xf32>
}
