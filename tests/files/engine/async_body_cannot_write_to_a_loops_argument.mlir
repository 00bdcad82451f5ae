// PASSES: sdy-op-priority-propagate
// The sharding of %sent would go back to the loop's argument, and is dropped instead.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %go: tensor<i1>) -> tensor<8xf32> {
  %0 = stablehlo.while(%i = %a) : tensor<8xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %future = "stablehlo.async_start"(%i) ({
    ^bb0(%x: tensor<8xf32>):
      %sent = "stablehlo.collective_permute"(%x) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x", ?}]>]>} : (tensor<8xf32>) -> tensor<8xf32>
      stablehlo.return %sent : tensor<8xf32>
    }) : (tensor<8xf32>) -> !stablehlo.future<tensor<8xf32>>
    %1 = stablehlo.abs %i : tensor<8xf32>
    stablehlo.return %1 : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
