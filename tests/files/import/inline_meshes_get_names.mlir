// PASSES: sdy-lift-inlined-meshes
// The first equals a mesh that exists; the second finds its name taken.
sdy.mesh @mesh = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<mesh<["x"=2]>, [{"x"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<mesh<["y"=2]>, [{"y"}]>}, %c: tensor<8xf32> {sdy.sharding = #sdy.sharding<mesh<[]>, [{}]>}, %d: tensor<8xf32> {sdy.sharding = #sdy.sharding<mesh<[], device_ids=[3]>, []>}) {
  return
}
