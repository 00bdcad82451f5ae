// PASSES: sdy-add-func-data-flow-edges,sdy-basic-propagate
// OUTPUT: @main(%arg0: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}]>})
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32>) {
  call @f(%a) : (tensor<8xf32>) -> ()
  "other.region"() ({
    "other.yield"() : () -> ()
  }) : () -> ()
  return
}
func.func private @f(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}]>}) {
  return
}
