// PASSES: sdy-basic-propagate
// %b lists "y" as replicated, so nothing but "x" moves, even to the result.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "y"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}], replicated={"y"}>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}
