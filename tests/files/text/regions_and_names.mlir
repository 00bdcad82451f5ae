// PASSES:
// Values are numbered region by region, and some are named for their op.
!s = tensor<f32>
!v = tensor<4xf32>
module @outer <sym_visibility = "private"> attributes {a.a} {
  func.func public @"main function"(%v: !v {z.z, a.a = 1}, %s: !s {}) -> (!s {a.b}) attributes {z.z, no_inline} {
    %go = stablehlo.constant dense<true> : tensor<i1>
    %one = stablehlo.constant {a.a} dense<1.0> : !s
    %quantized = stablehlo.constant() {value = dense<1> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 1.0>>
    %loop:2 = stablehlo.while(%x = %s, %y = %one) : !s, !s attributes {a.a} cond {
      %stop = stablehlo.constant dense<false> : tensor<i1>
      stablehlo.return %stop : tensor<i1>
    } do {
      stablehlo.while() cond { stablehlo.return %go : tensor<i1> } do { stablehlo.return }
      %two = sdy.constant dense<2.0> : !s
      stablehlo.return %y, %two {a.a} : !s, !s
    }
    %applied = stablehlo.reduce(%v init: %s) applies stablehlo.maximum across dimensions = [0] : (!v, !s) -> !s
    %shortened = stablehlo.reduce(%v init: %s) across dimensions = [0] : (!v, !s) -> !s reducer(%a: !s, %b: !s) {
      %sum = stablehlo.add %a, %b : !s
      stablehlo.return %sum : !s
    }
    %swapped = stablehlo.reduce(%v init: %s) across dimensions = [0] : (!v, !s) -> !s reducer(%a: !s, %b: !s) {
      %sum = stablehlo.add %b, %a : !s
      stablehlo.return %sum : !s
    }
    %first, %second = stablehlo.reduce(%v init: %s), (%v init: %one) across dimensions = [0] : (!v, !v, !s, !s) -> (!s, !s)
    reducer(%a: !s, %b: !s) (%c: !s, %d: !s) { stablehlo.return %b, %c : !s, !s }
    %scanned:2 = chlo.scan(%v) inits (%s) dimension = 0 attributes {is_reverse = true} {
    ^entry(%a: !s, %b: !s):
      stablehlo.return %a, %b : !s, !s
    } : (!v, !s) -> (!v, !s)
    %chosen = "stablehlo.if"(%go) ({ stablehlo.return %second : !s }, { stablehlo.return %loop#1 : !s }) : (tensor<i1>) -> !s
    %7 = arith.constant -7 : i32
    %007 = arith.constant -7 : i32
    %index9999999 = arith.constant 2 : index
    %flag.a-b = arith.constant false
    %elements = arith.constant dense<1> : tensor<i32>
    %like = chlo.constant dense<1.0> : !s
    func.return %chosen : !s
  }
  func.func private @declared(i32 {a.a}, i1) -> (() -> ())
  module {}
}
