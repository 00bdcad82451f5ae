// PASSES: sdy-remove-size-one-axes
// A dimension left closed and empty also loses its priority.
sdy.mesh @m = <["x"=2, "o"=1]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"o", "x"}p1]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"o"}p1]>}, %c: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"o", ?}p1]>}, %d: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{}], replicated={"x", "o"}>}, %e: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{}], unreduced={"o"}>}) {
  return
}
