// Fills every list of the JSON documents, so that all their keys are seen.
sdy.mesh @mesh = <["x"=2, "y"=2, "idle"=2]>
func.func @main(%a: tensor<4096x4096xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>} loc("a"),
                %b: tensor<4096x4096xf32> loc("b"))
    -> (tensor<4096x4096xf32>, tensor<4096x4096xf32>, tensor<4096x4096xf32>) {
  %0 = sdy.sharding_constraint %a <@mesh, [{"x"}, {"y"}]> : tensor<4096x4096xf32> loc("m.py":1:1)
  %1 = stablehlo.abs %0 : tensor<4096x4096xf32> loc("m.py":10:1)
  %2 = stablehlo.abs %1 : tensor<4096x4096xf32> loc("m.py":11:1)
  %3 = stablehlo.abs %2 : tensor<4096x4096xf32> loc("m.py":12:1)
  %4 = stablehlo.abs %3 : tensor<4096x4096xf32> loc("m.py":13:1)
  %5 = stablehlo.abs %4 : tensor<4096x4096xf32> loc("m.py":14:1)
  %6 = stablehlo.abs %5 : tensor<4096x4096xf32> loc("m.py":15:1)
  %7 = stablehlo.abs %6 : tensor<4096x4096xf32> loc("m.py":16:1)
  %8 = stablehlo.abs %7 : tensor<4096x4096xf32> loc("m.py":17:1)
  %9 = stablehlo.abs %8 : tensor<4096x4096xf32> loc("m.py":18:1)
  %swapped = sdy.sharding_constraint %9 <@mesh, [{"y"}, {"x"}]> : tensor<4096x4096xf32> loc("m.py":2:1)
  %whole = sdy.sharding_constraint %9 <@mesh, [{}, {}]> : tensor<4096x4096xf32> loc("m.py":3:1)
  %opaque = stablehlo.custom_call @opaque(%whole, %b) {extra} : (tensor<4096x4096xf32>, tensor<4096x4096xf32>) -> tensor<4096x4096xf32> loc("m.py":4:1)
  return %9, %swapped, %opaque : tensor<4096x4096xf32>, tensor<4096x4096xf32>, tensor<4096x4096xf32>
}
