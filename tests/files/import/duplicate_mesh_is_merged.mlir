// PASSES: sdy-lift-inlined-meshes
// @twin goes; @reversed has its own device order and stays.
sdy.mesh @m = <["x"=2]>
sdy.mesh @twin = <["x"=2]>
sdy.mesh @reversed = <["x"=2], device_ids=[1, 0]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@twin, [{"x"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@reversed, [{"x"}]>}) {
  return
}
