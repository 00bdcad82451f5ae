// PASSES: sdy-basic-propagate
// The constraint passes "x" on and gives "y" back.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {?}]>}) -> tensor<8x8xf32> {
  %0 = sdy.sharding_constraint %a <@m, [{?}, {"y"}]> : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
