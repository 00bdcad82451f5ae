// PASSES: sdy-basic-propagate
// The first result and the token get open shardings when the second is sharded.
sdy.mesh @m = <["x"=2]>
func.func @main(%t: !stablehlo.token) -> (tensor<8xf32>, tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) {
  %0:3 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> (tensor<8xf32>, tensor<8xf32>, !stablehlo.token)
  return %0#0, %0#1 : tensor<8xf32>, tensor<8xf32>
}
