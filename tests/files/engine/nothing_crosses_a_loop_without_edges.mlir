// PASSES: sdy-basic-propagate
// The loop and its body stay unsharded.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %go: tensor<i1>) -> tensor<8xf32> {
  %0 = stablehlo.while(%v = %a) : tensor<8xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = stablehlo.abs %v : tensor<8xf32>
    stablehlo.return %1 : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
