// PASSES: sdy-op-priority-propagate
// The update takes "x" from the other operand, before the earlier dot can offer "y".
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}, {}]>}, %c: tensor<8x8xf32>, %i: tensor<i32>) -> tensor<8x8xf32> {
  %0 = stablehlo.dot %b, %c : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.dynamic_update_slice %a, %0, %i, %i : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<i32>, tensor<i32>) -> tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
