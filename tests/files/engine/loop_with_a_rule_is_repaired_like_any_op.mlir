// PASSES: sdy-basic-propagate
// It has no edge, so a change to its operand queues the loop itself.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>, %go: tensor<i1>) {
  %0 = stablehlo.while(%v = %a) : tensor<8xf32> attributes {sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=8}, custom>}
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %v : tensor<8xf32>
  }
  %1 = sdy.sharding_constraint %a <@m, [{"x"}]> : tensor<8xf32>
  %2 = sdy.sharding_constraint %0 <@m, [{?}]> : tensor<8xf32>
  return
}
