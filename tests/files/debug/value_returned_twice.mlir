// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// Only the last position shows the table. The returned argument has it in both places.
sdy.mesh @m = <["y"=2, "x"=4]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}, {?}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y", ?}]>}, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  return %0, %a, %0 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}
