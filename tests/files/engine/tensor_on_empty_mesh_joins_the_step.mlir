// PASSES: sdy-aggressive-propagate
// %a moves to @m, and its closed dimension stays closed.
sdy.mesh @m = <["x"=2, "y"=2]>
sdy.mesh @empty = <[]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@empty, [{?}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
