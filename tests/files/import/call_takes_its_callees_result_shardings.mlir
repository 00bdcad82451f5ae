// PASSES: sdy-propagate-sharding-from-func-to-call
// The gap is filled with an open sharding, and a call with its own keeps them.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>) {
  %0:2 = call @f(%a) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  %1:2 = call @f(%a) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"y"}]>, <@m, [{}]>]>} : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  return
}
func.func private @f(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) {
  return %a, %a : tensor<8xf32>, tensor<8xf32>
}
