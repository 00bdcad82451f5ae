// PASSES: sdy-add-data-flow-edges,sdy-aggressive-propagate
// ERROR: does not settle
sdy.mesh @m = <["x"=2, "o"=1]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "o"}]>}) -> tensor<8xf32> {
  %0 = stablehlo.abs %a : tensor<8xf32>
  %1 = sdy.manual_computation() in_shardings=[] out_shardings=[<@m, [{"x", ?}]>] manual_axes={"o"} () {
    %2 = stablehlo.iota dim = 0 : tensor<8xf32>
    sdy.return %2 : tensor<8xf32>
  } : () -> tensor<8xf32>
  %3 = stablehlo.add %0, %1 : tensor<8xf32>
  return %3 : tensor<8xf32>
}
