// PASSES: func.func(sdy-sink-data-flow-edges)
// The in sharding becomes "x", "y" and keeps its replicated axis.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<8xf32>) {
  sdy.manual_computation(%a) in_shardings=[<@m, [{"x", ?}], replicated={"z"}>] out_shardings=[] manual_axes={"x", "z"} (%b: tensor<4xf32>) {
    %0 = sdy.data_flow_edge %b sharding=<@m, [{"y", ?}]> : tensor<4xf32>
    sdy.return
  } : (tensor<8xf32>) -> ()
  return
}
