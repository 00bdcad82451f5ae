// PASSES: sdy-propagate-to-func-results
// @main only fills gaps; @f's are overwritten or removed.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> (tensor<8xf32>, tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}]>}) {
  return %a, %a : tensor<8xf32>, tensor<8xf32>
}
func.func private @f(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %b: tensor<8xf32>) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}, tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}) {
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}
