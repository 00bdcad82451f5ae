// PASSES: sdy-add-data-flow-edges,sdy-apply-sharding-constraints
// %a receives the sharding; the edge gets a new constraint instead.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.optimization_barrier %b : tensor<8xf32>
  sdy.manual_computation(%a, %0) in_shardings=[<@m, [{"x"}]>, <@m, [{"x"}]>] out_shardings=[] manual_axes={"x"} (%c: tensor<4xf32>, %d: tensor<4xf32>) {
    sdy.return
  } : (tensor<8xf32>, tensor<8xf32>) -> ()
  return %0 : tensor<8xf32>
}
