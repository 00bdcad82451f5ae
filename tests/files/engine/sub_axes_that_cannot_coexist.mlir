// PASSES: sdy-aggressive-propagate
// No split of 6 gives both "x":(1)2 and "x":(3)2, so no tensor holds the two.
sdy.mesh @m = <["x"=6]>
func.func @main(%a: tensor<12x12xf32> {sdy.sharding = #sdy.sharding<@m, [{"x":(1)2, ?}, {?}]>}, %b: tensor<12x12xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"x":(3)2, ?}]>}) -> tensor<12x12xf32> {
  %0 = stablehlo.add %a, %b : tensor<12x12xf32>
  return %0 : tensor<12x12xf32>
}
