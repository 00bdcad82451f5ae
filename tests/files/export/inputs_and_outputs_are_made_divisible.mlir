// PASSES: sdy-update-non-divisible-input-output-shardings
// Each keeps the part that divides 6. The abs is not an input or output.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"z"}p1]>}, %b: tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "z", ?}]>}, %c: tensor<3xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}) -> (tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "y"}]>}) {
  %0 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"z"}]>]>} : tensor<6xf32>
  return %0 : tensor<6xf32>
}
