// PASSES: sdy-close-shardings
// Unreduced axes and priorities stay, and %c stays without a sharding.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}p1], replicated={"y"}, unreduced={"z"}>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}]>}, %c: tensor<8xf32>) {
  return
}
