// PASSES: sdy-add-data-flow-edges,sdy-basic-propagate
// The body sees only "y"; the second operand gets "x" from its in sharding.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "y"}]>}, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.manual_computation(%a, %b) in_shardings=[<@m, [{"x", ?}]>, <@m, [{"x", ?}]>] out_shardings=[<@m, [{"x", ?}]>] manual_axes={"x"} (%c: tensor<4xf32>, %d: tensor<4xf32>) {
    %1 = stablehlo.add %c, %d : tensor<4xf32>
    sdy.return %1 : tensor<4xf32>
  } : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
