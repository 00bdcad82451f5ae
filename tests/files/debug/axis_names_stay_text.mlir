// PASSES: sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true},sdy-aggressive-propagate{debug-sharding-origins=true debug-propagation-edge-sharding=true}
// Braces, backslashes and what looks like a step number mean nothing in a name.
sdy.mesh @m = <["{step-9} %s\\ \C3\A9"=2]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"{step-9} %s\\ \C3\A9", ?}, {?}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
