// PASSES: sdy-propagation-pipeline
// Each body sees only the axes that are still free.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<16xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "y", "z"}]>}) -> tensor<16xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"x", ?}]>] out_shardings=[<@m, [{"x", ?}]>] manual_axes={"x"} (%b: tensor<8xf32>) {
    %1 = sdy.manual_computation(%b) in_shardings=[<@m, [{"y", ?}]>] out_shardings=[<@m, [{"y", ?}]>] manual_axes={"y"} (%c: tensor<4xf32>) {
      %2 = stablehlo.abs %c : tensor<4xf32>
      sdy.return %2 : tensor<4xf32>
    } : (tensor<8xf32>) -> tensor<8xf32>
    sdy.return %1 : tensor<8xf32>
  } : (tensor<16xf32>) -> tensor<16xf32>
  return %0 : tensor<16xf32>
}
