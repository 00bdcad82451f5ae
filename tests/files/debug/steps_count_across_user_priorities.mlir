// PASSES: sdy-user-priority-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// "y" moves first although "x" is met first.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}p1, {?}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y", ?}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
