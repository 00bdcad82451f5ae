// PASSES: sdy-basic-propagate
// The slice stays unsharded.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %go: tensor<i1>) -> tensor<8xf32> {
  %0 = stablehlo.while(%v = %a) : tensor<8xf32> attributes {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>}
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = "stablehlo.async_start"(%v) ({
    ^bb0(%b: tensor<8xf32>):
      %2 = stablehlo.slice %b [0:8] : (tensor<8xf32>) -> tensor<8xf32>
      stablehlo.return %2 : tensor<8xf32>
    }) : (tensor<8xf32>) -> !stablehlo.future<tensor<8xf32>>
    stablehlo.return %v : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
