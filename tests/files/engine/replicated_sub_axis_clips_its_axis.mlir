// PASSES: sdy-aggressive-propagate
// %b takes the part of "z" ahead of the replicated one.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}], replicated={"z":(2)2}>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}
