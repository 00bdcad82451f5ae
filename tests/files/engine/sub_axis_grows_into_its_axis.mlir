// PASSES: sdy-basic-propagate
// "z":(1)2 is a prefix of "z", so %b ends with the whole axis.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2, ?}]>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}
