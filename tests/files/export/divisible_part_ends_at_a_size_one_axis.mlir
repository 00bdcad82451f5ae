// PASSES: sdy-update-non-divisible-input-output-shardings
// %a loses "x" although it divides. %b divides as a whole, and keeps "o".
sdy.mesh @m = <["x"=2, "y"=2, "o"=1]>
func.func @main(%a: tensor<2xf32> {sdy.sharding = #sdy.sharding<@m, [{"o", "x", "y"}]>}, %b: tensor<2xf32> {sdy.sharding = #sdy.sharding<@m, [{"o", "x"}]>}) {
  return
}
