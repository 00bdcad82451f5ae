// PASSES: sdy-op-priority-propagate
// It runs in stage 0, and so decides %0 before the later constraint.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> tensor<8xf32> {
  %0 = "stablehlo.map"(%a) ({
  ^bb0(%s: tensor<f32>):
    stablehlo.return %s : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<8xf32>) -> tensor<8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{"y"}]> : tensor<8xf32>
  return %1 : tensor<8xf32>
}
