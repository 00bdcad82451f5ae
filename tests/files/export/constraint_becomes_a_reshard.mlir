// PASSES: func.func(sdy-sharding-constraint-to-reshard)
// Even one that is unused and changes nothing; its other attributes stay.
sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) {
  %0 = sdy.sharding_constraint %a <@m, [{"x"}]> {other.note} : tensor<8xf32>
  return
}
