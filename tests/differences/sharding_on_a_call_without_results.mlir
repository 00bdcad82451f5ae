// PASSES: sdy-propagation-pipeline
// OUTPUT: call @log(%arg0) {sdy.sharding = #sdy.sharding_per_value<[<@m, []>]>}
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>) {
  call @log(%a) {sdy.sharding = #sdy.sharding_per_value<[<@m, []>]>} : (tensor<8xf32>) -> ()
  return
}
func.func private @log(%a: tensor<8xf32>) {
  return
}
