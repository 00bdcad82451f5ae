// PASSES: sdy-basic-propagate{conservative-propagation=true}
// Only "x" crosses the abs, though the user wrote the sub-axis.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "z":(1)2}]>}) -> tensor<8xf32> {
  %0 = stablehlo.abs %a : tensor<8xf32>
  return %0 : tensor<8xf32>
}
