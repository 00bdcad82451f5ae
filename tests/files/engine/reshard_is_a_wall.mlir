// PASSES: sdy-basic-propagate
// "x" stops at the reshard, whose open dimension grows from the other side.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}) {
  %0 = sdy.reshard %a <@m, [{?}]> : tensor<8xf32>
  return %0 : tensor<8xf32>
}
