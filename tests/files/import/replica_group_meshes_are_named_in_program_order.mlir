// PASSES: sdy-lift-inlined-meshes
// Whatever the kinds of the collectives, the first gets @mesh.
func.func @main(%a: tensor<8xf32>) -> tensor<16xf32> {
  %0 = "stablehlo.collective_broadcast"(%a) {replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes = [<name = "x", size = 2>]>, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<8xf32>) -> tensor<8xf32>
  %1 = "stablehlo.all_gather"(%0) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes = [<name = "y", size = 2>]>, axes = [#stablehlo.axis_ref<name = "y">]>} : (tensor<8xf32>) -> tensor<16xf32>
  return %1 : tensor<16xf32>
}
