// PASSES:
// Every kind of location, with aliases before and after their use.
#file = loc("model.py":12:4 to :9)
func.func @main(%a: tensor<f32> loc("a"(#file)), %b: tensor<f32> loc(#later), %c: tensor<f32>) {
  %0 = stablehlo.abs %a : tensor<f32> loc(#later)
  %1 = stablehlo.abs %a : tensor<f32> loc(callsite("inner"(unknown) at "model.py":3))
  %2 = stablehlo.abs %a : tensor<f32> loc(fused["p", unknown, fused["q", "p"], fused<"why">["r"]])
  %3 = stablehlo.abs %a : tensor<f32> loc(fused[#file])
  %4 = stablehlo.abs %a : tensor<f32> loc("model.py":1:2 to 3:4)
  %5 = stablehlo.abs %a : tensor<f32>
  %6 = stablehlo.abs %a : tensor<f32>
      loc("on the next line")
  %7 = stablehlo.reduce(%a init: %b) applies stablehlo.add across dimensions = [] : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %8 = stablehlo.reduce(%b init: %a) applies stablehlo.add across dimensions = [] : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return loc(unknown)
} loc(#file)
#later = loc("later"(#file))
