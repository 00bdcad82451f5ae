// PASSES: sdy-add-data-flow-edges,sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true},func.func(sdy-sink-data-flow-edges{sink-debug-sharding-origins=true sink-debug-propagation-edge-sharding=true})
// Only the second carried value gains axes; the first gets the fillers.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}, {?}]>}, %b: tensor<8x8xf32>, %go: tensor<i1>) -> tensor<8x8xf32> {
  %0:2 = stablehlo.while(%u = %b, %v = %a) : tensor<8x8xf32>, tensor<8x8xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = sdy.sharding_constraint %v <@m, [{?}, {"y", ?}]> : tensor<8x8xf32>
    stablehlo.return %u, %1 : tensor<8x8xf32>, tensor<8x8xf32>
  }
  return %0#1 : tensor<8x8xf32>
}
