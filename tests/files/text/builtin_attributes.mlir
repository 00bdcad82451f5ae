// PASSES:
// Each attribute is brought to the one spelling that MLIR prints.
#seven = 7 : ui8
"a.numbers"() {a = [1, 255 : i8, -128 : i8, 0x10 : index, 18446744073709551615 : ui64, 1 : i1, -1 : si1, 5 : i128, #seven]} : () -> ()
"a.floats"() {a = [1., -0.0, 0.1, 1.0e400, 4.9e-324, 1.0e23, 123456789.0, 1234567.5, 0.00012345678, 0.0012345678, 0x7FC00000 : f32]} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf4E2M1FN>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf6E2M3FN>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf6E3M2FN>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E3M4>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E4M3>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E4M3FN>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E4M3FNUZ>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E4M3B11FNUZ>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E5M2>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E5M2FNUZ>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E5M3FNU>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf8E8M0FNU>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xbf16>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf16>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xtf32>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf32>} : () -> ()
"a.rounded"() {a = dense<[0.0, 0.3, 3.14159265, 1.0e-5, 1.0e9, 0x1]> : tensor<6xf64>} : () -> ()
"a.texts"() {"two words" = "tab\t quote\" \\ é \00", bare, unit = unit, typed = "a" : i32, symbol = @a::@"b c", "plain" = {}} : () -> ()
"a.arrays"() {a = array<i64>, b = array<i1: true, false>, c = array<i8: 255>, d = array<f32: 1.5, 0x7F800000>} : () -> ()
"a.dense"() {
  splat = dense<[[2, 2], [2, 2]]> : tensor<2x2xi16>,
  nested = dense<[[[1], [2]],  // A comment with > in it.
                  [[3], [-4]]]> : tensor<2x2x1xi4>,
  empty = dense<[[], []]> : tensor<2x0xf32>,
  flags = dense<[1, 0]> : tensor<2xi1>,
  complex = dense<[(1.0, -2.0), (0.0, 0.5)]> : tensor<2xcomplex<f64>>,
  hexadecimal = dense<"0x0100ffff"> : tensor<2xi16>,
  strings = dense<["a", "b"]> : tensor<2x!a.string>,
  long = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0]> : tensor<101xi8>
} : () -> ()
