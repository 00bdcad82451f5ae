// PASSES: sdy-lift-inlined-meshes{use-single-device-mesh-names=false}
// It is called maximal_mesh_3.
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<mesh<[], device_ids=[3]>, []>}) {
  return
}
