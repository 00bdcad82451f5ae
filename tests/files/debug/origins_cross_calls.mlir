// PASSES: sdy-add-func-data-flow-edges,sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// The edge ops of a call carry arrays, as ordinary ops do.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}, {?}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y", ?}]>}) {
  %0 = call @f(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
func.func private @f(%b: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %b : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
