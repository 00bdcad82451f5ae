// PASSES: sdy-basic-propagate
// ERROR: tuple
func.func @main(%a: tensor<8xf32>) -> tuple<tensor<8xf32>> {
  %0 = stablehlo.tuple %a : tuple<tensor<8xf32>>
  return %0 : tuple<tensor<8xf32>>
}
