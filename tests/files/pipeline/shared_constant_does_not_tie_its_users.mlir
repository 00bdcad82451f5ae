// PASSES: sdy-propagation-pipeline
// It ends as one constant for "x" and one for "y", and %c stays unsharded.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}]>}, %c: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %k = stablehlo.constant dense<1.0> : tensor<8xf32>
  %0 = stablehlo.add %a, %k : tensor<8xf32>
  %1 = stablehlo.add %b, %k : tensor<8xf32>
  %2 = stablehlo.multiply %a, %k : tensor<8xf32>
  %3 = stablehlo.add %c, %k : tensor<8xf32>
  return %0, %1, %2, %3 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
