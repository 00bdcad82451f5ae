// PASSES: sdy-remove-size-one-axes
// ERROR: merged
// The neighbours that are left are not merged, so the result is invalid.
sdy.mesh @m = <["z"=4, "o"=1]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"z":(1)2, "o", "z":(2)2}]>}) {
  return
}
