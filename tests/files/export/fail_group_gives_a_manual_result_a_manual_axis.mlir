// PASSES: sdy-add-data-flow-edges,sdy-basic-propagate,func.func(sdy-sink-data-flow-edges),sdy-update-non-divisible-input-output-shardings
// ERROR: sdy-sink-data-flow-edges leaves an invalid module
// The last pass would take "x" off again, as 3 doesn't divide 4, but Shardy has stopped by then.
sdy.mesh @m = <["x"=3]>
func.func @main(%a: tensor<4xf32>) {
  %0 = "other.source"() {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x", ?}]>]>} : () -> tensor<4xf32>
  %1 = sdy.manual_computation(%a) in_shardings=[<@m, [{?}]>] out_shardings=[<@m, [{?}]>] manual_axes={"x"} (%b: tensor<4xf32>) {
    sdy.return %b : tensor<4xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  sdy.sharding_group %0 group_id=0 : tensor<4xf32>
  sdy.sharding_group %1 group_id=0 : tensor<4xf32>
  return
}
