// PASSES: sdy-basic-propagate
// What changes moves to @n; %b doesn't change and stays on @m.
sdy.mesh @m = <["x"=2]>
sdy.mesh @n = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@n, [{?}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}
