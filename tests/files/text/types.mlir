// PASSES:
// Each type is brought to the one spelling that MLIR prints; a long tuple gets an alias.
func.func private @builtin(tensor< 0 x ? x si4 >, tensor<*xindex>, tensor<2xf32, "encoded">, tuple<>, complex<i8>, none, f128, vector<2x[4]xf16>, memref<2x?xf32, 0>, memref<*xi8, 1>, (i32) -> (i32))
func.func private @stablehlo(!stablehlo<token>, !stablehlo.future<tensor<f32>>, tensor<?x2xf32, #stablehlo.type_extensions<bounds = [4, ?]>>)
func.func private @quantized(!quant.uniform<u8<0:255>:bf16, 1.0:0>, !quant.uniform<i4<-7:7>:f32, 0.1:-3>, tensor<2x!quant.uniform<si8:f32:0, {0.5:2, 0.25}>>)
func.func private @long(tuple<tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, (i1, i1) -> i1, tuple<i1, i8>>>, tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, (i1, i1) -> i1>)
