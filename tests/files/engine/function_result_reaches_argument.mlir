// PASSES: sdy-basic-propagate
// The argument gains "x" and stays open: [{"x", ?}].
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<4xf32>) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) {
  %0 = stablehlo.abs %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}
