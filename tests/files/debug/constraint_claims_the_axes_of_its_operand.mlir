// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true}
// %a reports constraint_0 for its own "x".
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}, {?}]>}) -> tensor<8x8xf32> {
  %0 = sdy.sharding_constraint %a <@m, [{?}, {"y", ?}]> : tensor<8x8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{?}, {?}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
