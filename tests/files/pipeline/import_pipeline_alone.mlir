// PASSES: sdy-import-pipeline
// It lifts the mesh, splits the constant and adds edges, but leaves constraints.
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c = stablehlo.constant dense<1.0> : tensor<8xf32>
  %0:2 = stablehlo.optimization_barrier %c, %c : tensor<8xf32>, tensor<8xf32>
  %1 = sdy.sharding_constraint %a <mesh<["x"=2]>, [{"x"}]> : tensor<8xf32>
  return %0#0, %1 : tensor<8xf32>, tensor<8xf32>
}
