// PASSES: sdy-add-data-flow-edges,sdy-basic-propagate{conservative-propagation=true}
// The sub-axis crosses the barrier's edge and reaches the function's result.
sdy.mesh @m = <["x"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2}]>}) -> tensor<8xf32> {
  %0 = stablehlo.optimization_barrier %a : tensor<8xf32>
  return %0 : tensor<8xf32>
}
