// PASSES: sdy-insert-func-call-reshards
// ERROR: cannot become
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>) {
  %0 = call @f(%a) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}], unreduced=max{"y"}>]>} : (tensor<8xf32>) -> tensor<8xf32>
  return
}
func.func private @f(%a: tensor<8xf32>) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{}], unreduced={"y"}>}) {
  return %a : tensor<8xf32>
}
