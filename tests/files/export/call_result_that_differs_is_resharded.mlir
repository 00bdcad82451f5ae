// PASSES: sdy-insert-func-call-reshards
// The reshards stand in descending order, and openness alone needs none.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0:3 = call @f(%a) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"y", ?}]>, <@m, [{"y"}]>, <@m, [{"z"}]>]>} : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>)
  return %0#0, %0#1, %0#2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
func.func private @f(%a: tensor<8xf32>) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", ?}]>}, tensor<8xf32>) {
  return %a, %a, %a : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
