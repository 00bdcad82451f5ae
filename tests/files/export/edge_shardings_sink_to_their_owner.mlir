// PASSES: func.func(sdy-sink-data-flow-edges)
// The token and the unsharded edge become open.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %t: !stablehlo.token) -> (tensor<8xf32>, tensor<8xf32>) {
  %0:3 = stablehlo.optimization_barrier %a, %t, %a : tensor<8xf32>, !stablehlo.token, tensor<8xf32>
  %1 = sdy.data_flow_edge %0#0 : tensor<8xf32>
  %2 = sdy.data_flow_edge %0#2 sharding=<@m, [{"x"}]> : tensor<8xf32>
  return %1, %2 : tensor<8xf32>, tensor<8xf32>
}
