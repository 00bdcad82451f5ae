// PASSES: sdy-basic-propagate
// Nothing limits the size of a dimension's last factor.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<3xf32> {sdy.sharding = #sdy.sharding<@m, [{"z", "x"}]>}) -> tensor<3xf32> {
  %0 = stablehlo.abs %a : tensor<3xf32>
  return %0 : tensor<3xf32>
}
