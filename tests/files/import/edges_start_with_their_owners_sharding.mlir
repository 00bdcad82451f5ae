// PASSES: sdy-add-data-flow-edges
// The token gets no edge, and the unused result does.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %t: !stablehlo.token) -> tensor<8xf32> {
  %0:3 = stablehlo.optimization_barrier {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}p1]>, <@m, []>, <@m, [{?}]>]>} %a, %t, %a : tensor<8xf32>, !stablehlo.token, tensor<8xf32>
  return %0#0 : tensor<8xf32>
}
