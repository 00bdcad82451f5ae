// PASSES: sdy-basic-propagate
// Both count as having effects.
func.func @main(%a: tensor<8xf32>, %f: !stablehlo.future<tensor<8xf32>>) {
  %0 = "stablehlo.async_start"(%a) ({
  ^bb0(%b: tensor<8xf32>):
    %1 = stablehlo.slice %b [0:8] : (tensor<8xf32>) -> tensor<8xf32>
    stablehlo.return %1 : tensor<8xf32>
  }) : (tensor<8xf32>) -> !stablehlo.future<tensor<8xf32>>
  %2 = "stablehlo.async_done"(%f) : (!stablehlo.future<tensor<8xf32>>) -> tensor<8xf32>
  return
}
