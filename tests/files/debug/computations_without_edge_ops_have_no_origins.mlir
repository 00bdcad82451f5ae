// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true}
// The manual one gets only its label, and the named one an array with nothing in it.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"x"}, {?}]>] out_shardings=[<@m, [{"x"}, {?}]>] manual_axes={"x"} (%u: tensor<2x8xf32>) {
    %3 = sdy.sharding_constraint %u <@m, [{}, {}]> : tensor<2x8xf32>
    sdy.return %3 : tensor<2x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = sdy.named_computation<"n">(%0) (%v: tensor<8x8xf32>) {
    %2 = sdy.sharding_constraint %v <@m, [{?}, {"y"}]> : tensor<8x8xf32>
    sdy.return %2 : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
