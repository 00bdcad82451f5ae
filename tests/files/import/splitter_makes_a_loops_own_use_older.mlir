// PASSES: sdy-constant-or-scalar-splitter,sdy-add-data-flow-edges,sdy-basic-propagate
// The body's use of %a is now newer than the loop's, so the loop's edge is repaired first.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8x8xf32>, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {?}]>}, %go: tensor<i1>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.while(%v = %a) : tensor<8x8xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = stablehlo.transpose %a, dims = [1, 0] : (tensor<8x8xf32>) -> tensor<8x8xf32>
    stablehlo.return %1 : tensor<8x8xf32>
  }
  %2 = stablehlo.add %a, %b : tensor<8x8xf32>
  return %0, %2 : tensor<8x8xf32>, tensor<8x8xf32>
}
