// PASSES: sdy-basic-propagate
// OUTPUT: @main(%arg0: tensor<8xf32>) -> (tensor<8xf32> {sdy.sharding
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.data_flow_edge %a sharding=<@m, [{"x"}]> : tensor<8xf32>
  return %0 : tensor<8xf32>
}
