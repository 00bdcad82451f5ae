// PASSES: sdy-add-data-flow-edges,sdy-basic-propagate
// "x" goes from the body to the operand and the result.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %go: tensor<i1>) -> tensor<8xf32> {
  %0 = stablehlo.while(%v = %a) : tensor<8xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = stablehlo.abs %v {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>} : tensor<8xf32>
    stablehlo.return %1 : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
