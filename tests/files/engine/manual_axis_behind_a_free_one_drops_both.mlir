// PASSES: sdy-add-data-flow-edges,sdy-basic-propagate
// Without the cleanup pass nothing keeps "x" from the input edge, which then loses "y" too.
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", "x"}]>}) {
  sdy.manual_computation(%a) in_shardings=[<@m, [{?}]>] out_shardings=[] manual_axes={"x"} (%b: tensor<8xf32>) {
    "other.use"(%b) : (tensor<8xf32>) -> ()
    sdy.return
  } : (tensor<8xf32>) -> ()
  return
}
