// PASSES:
// One type stands for all when they are the same, and a function type otherwise.
!f = tensor<4xf32>
!i = tensor<4xi32>
!p = tensor<4xi1>
!z = tensor<4xcomplex<f32>>
!q = tensor<4x!quant.uniform<i8:f32, 0.5:1>>
func.func @stablehlo(%f: !f, %i: !i, %p: !p, %s: tensor<f32>, %any: tensor<?xf32>) {
  %stablehlo_abs = stablehlo.abs %f : !f
  %stablehlo_cbrt = stablehlo.cbrt %f : !f
  %stablehlo_ceil = stablehlo.ceil %f : !f
  %stablehlo_convert = stablehlo.convert %f : !f
  %stablehlo_cosine = stablehlo.cosine %f : !f
  %stablehlo_exp2 = stablehlo.exp2 %f : !f
  %stablehlo_exponential = stablehlo.exponential %f : !f
  %stablehlo_exponential_minus_one = stablehlo.exponential_minus_one %f : !f
  %stablehlo_floor = stablehlo.floor %f : !f
  %stablehlo_imag = stablehlo.imag %f : !f
  %stablehlo_log = stablehlo.log %f : !f
  %stablehlo_log2 = stablehlo.log2 %f : !f
  %stablehlo_log_plus_one = stablehlo.log_plus_one %f : !f
  %stablehlo_logistic = stablehlo.logistic %f : !f
  %stablehlo_negate = stablehlo.negate %f : !f
  %stablehlo_real = stablehlo.real %f : !f
  %stablehlo_round_nearest_afz = stablehlo.round_nearest_afz %f : !f
  %stablehlo_round_nearest_even = stablehlo.round_nearest_even %f : !f
  %stablehlo_rsqrt = stablehlo.rsqrt %f : !f
  %stablehlo_sign = stablehlo.sign %f : !f
  %stablehlo_sine = stablehlo.sine %f : !f
  %stablehlo_sqrt = stablehlo.sqrt %f : !f
  %stablehlo_tan = stablehlo.tan %f : !f
  %stablehlo_tanh = stablehlo.tanh %f : !f
  %stablehlo_add = stablehlo.add %f, %f : (!f, !f) -> !f
  %stablehlo_atan2 = stablehlo.atan2 %f, %f : (!f, !f) -> !f
  %stablehlo_divide = stablehlo.divide %f, %f : (!f, !f) -> !f
  %stablehlo_maximum = stablehlo.maximum %f, %f : (!f, !f) -> !f
  %stablehlo_minimum = stablehlo.minimum %f, %f : (!f, !f) -> !f
  %stablehlo_multiply = stablehlo.multiply %f, %f : (!f, !f) -> !f
  %stablehlo_power = stablehlo.power %f, %f : (!f, !f) -> !f
  %stablehlo_remainder = stablehlo.remainder %f, %f : (!f, !f) -> !f
  %stablehlo_subtract = stablehlo.subtract %f, %f : (!f, !f) -> !f
  %stablehlo_count_leading_zeros = stablehlo.count_leading_zeros %i : !i
  %stablehlo_not = stablehlo.not %i : !i
  %stablehlo_popcnt = stablehlo.popcnt %i : !i
  %stablehlo_and = stablehlo.and %i, %i : !i
  %stablehlo_or = stablehlo.or %i, %i : !i
  %stablehlo_xor = stablehlo.xor %i, %i : !i
  %stablehlo_shift_left = stablehlo.shift_left %i, %i : !i
  %stablehlo_shift_right_arithmetic = stablehlo.shift_right_arithmetic %i, %i : !i
  %stablehlo_shift_right_logical = stablehlo.shift_right_logical %i, %i : !i
  %0 = stablehlo.fma %f, %f, %f : !f
  %1 = stablehlo.add %f, %any : (!f, tensor<?xf32>) -> !f
  %2 = stablehlo.clamp %s, %f, %s : (tensor<f32>, !f, tensor<f32>) -> !f
  %3 = stablehlo.complex %f, %f : !z
  %4 = stablehlo.complex %f, %any : (!f, tensor<?xf32>) -> !z
  %5 = stablehlo.select %p, %f, %f : !p, !f
  %6 = stablehlo.select %p, %f, %any : (!p, !f, tensor<?xf32>) -> !f
  %7 = stablehlo.compare LT, %f, %f : (!f, !f) -> !p
  %8 = stablehlo.compare GE, %f, %f, TOTALORDER {z.z, a.a} : (!f, !f) -> !p
  %9 = stablehlo.is_finite %f : (!f) -> !p
  %10 = stablehlo.bitcast_convert %f : (!f) -> !i
  %11 = stablehlo.reduce_precision %f, format = e5m02 : !f
  %12 = stablehlo.uniform_quantize %f : (!f) -> !q
  %13 = stablehlo.uniform_dequantize %12 : (!q) -> !f
  %14 = stablehlo.tanh %f {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>} : !f
  %15 = stablehlo.tanh %f {result_accuracy = #stablehlo.result_accuracy<atol = 0.0, rtol = 0.25, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : !f
  return
}
func.func @chlo(%f: !f, %i: !i, %p: !p, %z: !z) {
  %chlo_acos = chlo.acos %f : !f -> !f
  %chlo_acosh = chlo.acosh %f : !f -> !f
  %chlo_asin = chlo.asin %f : !f -> !f
  %chlo_asinh = chlo.asinh %f : !f -> !f
  %chlo_atan = chlo.atan %f : !f -> !f
  %chlo_atanh = chlo.atanh %f : !f -> !f
  %chlo_bessel_i1e = chlo.bessel_i1e %f : !f -> !f
  %chlo_conj = chlo.conj %f : !f -> !f
  %chlo_cosh = chlo.cosh %f : !f -> !f
  %chlo_digamma = chlo.digamma %f : !f -> !f
  %chlo_erf = chlo.erf %f : !f -> !f
  %chlo_erf_inv = chlo.erf_inv %f : !f -> !f
  %chlo_erfc = chlo.erfc %f : !f -> !f
  %chlo_lgamma = chlo.lgamma %f : !f -> !f
  %chlo_sinh = chlo.sinh %f : !f -> !f
  %chlo_square = chlo.square %f : !f -> !f
  %chlo_tan = chlo.tan %f : !f -> !f
  %chlo_is_inf = chlo.is_inf %f : !f -> !p
  %chlo_is_neg_inf = chlo.is_neg_inf %f : !f -> !p
  %chlo_is_pos_inf = chlo.is_pos_inf %f : !f -> !p
  %chlo_next_after = chlo.next_after %f, %f : !f, !f -> !f
  %chlo_polygamma = chlo.polygamma %f, %f : !f, !f -> !f
  %chlo_zeta = chlo.zeta %f, %f : !f, !f -> !f
  %chlo_broadcast_add = chlo.broadcast_add %f, %f : (!f, !f) -> !f
  %chlo_broadcast_atan2 = chlo.broadcast_atan2 %f, %f : (!f, !f) -> !f
  %chlo_broadcast_divide = chlo.broadcast_divide %f, %f : (!f, !f) -> !f
  %chlo_broadcast_maximum = chlo.broadcast_maximum %f, %f : (!f, !f) -> !f
  %chlo_broadcast_minimum = chlo.broadcast_minimum %f, %f : (!f, !f) -> !f
  %chlo_broadcast_multiply = chlo.broadcast_multiply %f, %f : (!f, !f) -> !f
  %chlo_broadcast_next_after = chlo.broadcast_next_after %f, %f : (!f, !f) -> !f
  %chlo_broadcast_polygamma = chlo.broadcast_polygamma %f, %f : (!f, !f) -> !f
  %chlo_broadcast_power = chlo.broadcast_power %f, %f : (!f, !f) -> !f
  %chlo_broadcast_remainder = chlo.broadcast_remainder %f, %f : (!f, !f) -> !f
  %chlo_broadcast_subtract = chlo.broadcast_subtract %f, %f : (!f, !f) -> !f
  %chlo_broadcast_zeta = chlo.broadcast_zeta %f, %f : (!f, !f) -> !f
  %chlo_broadcast_and = chlo.broadcast_and %i, %i : (!i, !i) -> !i
  %chlo_broadcast_or = chlo.broadcast_or %i, %i : (!i, !i) -> !i
  %chlo_broadcast_xor = chlo.broadcast_xor %i, %i : (!i, !i) -> !i
  %chlo_broadcast_shift_left = chlo.broadcast_shift_left %i, %i : (!i, !i) -> !i
  %chlo_broadcast_shift_right_arithmetic = chlo.broadcast_shift_right_arithmetic %i, %i : (!i, !i) -> !i
  %chlo_broadcast_shift_right_logical = chlo.broadcast_shift_right_logical %i, %i : (!i, !i) -> !i
  %0 = chlo.mulhi %i, %i : !i, !i -> !i
  %1 = chlo._asin_acos_kernel %z : !z -> !z
  %2 = chlo.broadcast_complex %f, %f {broadcast_dimensions = array<i64: 0>} : (!f, !f) -> !z
  %3 = chlo.broadcast_compare %f, %f {comparison_direction = #chlo<comparison_direction NE>} : (!f, !f) -> !p
  %4 = chlo.broadcast_select %p, %f, %f : (!p, !f, !f) -> !f
  return
}
func.func @mhlo(%f: !f, %i: !i) {
  %mhlo_acos = mhlo.acos %f : !f
  %mhlo_acosh = mhlo.acosh %f : !f
  %mhlo_asin = mhlo.asin %f : !f
  %mhlo_asinh = mhlo.asinh %f : !f
  %mhlo_atanh = mhlo.atanh %f : !f
  %mhlo_copy = mhlo.copy %f : !f
  %mhlo_cosh = mhlo.cosh %f : !f
  %mhlo_erf = mhlo.erf %f : !f
  %mhlo_sinh = mhlo.sinh %f : !f
  %0 = mhlo.mulhi %i, %i : !i
  return
}
