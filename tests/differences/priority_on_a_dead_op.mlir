// PASSES: sdy-user-priority-propagate
// OUTPUT: @main(%arg0: tensor<8xf32>) {
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>) {
  %0 = sdy.reshard %a <@m, [{"x"}p1]> : tensor<8xf32>
  return
}
