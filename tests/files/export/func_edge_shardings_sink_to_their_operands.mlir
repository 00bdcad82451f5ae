// PASSES: func.func(sdy-sink-func-data-flow-edges)
// An edge without a sharding opens that of its operand.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func private @f(%a: tensor<8xf32>, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}], replicated={"x"}>}) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = sdy.func_data_flow_edge %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x", ?}]>]>} : tensor<8xf32>
  %1 = sdy.func_data_flow_edge %b : tensor<8xf32>
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}
