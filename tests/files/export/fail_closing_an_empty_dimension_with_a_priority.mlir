// PASSES: sdy-close-shardings
// ERROR: priority
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}p2]>}) {
  return
}
