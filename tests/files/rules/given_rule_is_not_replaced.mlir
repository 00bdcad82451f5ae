// PASSES: func.func(sdy-populate-op-sharding-rules)
// It is neither recomputed nor compared.
func.func @main(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([j, i]) {i=3, j=5}>} : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
