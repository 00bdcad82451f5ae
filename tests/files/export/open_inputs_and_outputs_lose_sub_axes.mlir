// PASSES: sdy-remove-sub-axes-in-input-output-shardings
// They are cut before the first one. Closed dimensions and other functions keep theirs.
sdy.mesh @m = <["x"=2, "y"=2, "z"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "z":(1)2, "y", ?}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(2)2, ?}p1]>}) {
  return %a : tensor<8xf32>
}
func.func private @f(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2, ?}]>}) {
  return
}
