// PASSES: func.func(sdy-populate-op-sharding-rules)
// ERROR: static
func.func @main(%a: tensor<?xf32>) {
  %0 = stablehlo.abs %a : tensor<?xf32>
  return
}
