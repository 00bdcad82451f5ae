// PASSES:
// The ops whose pretty form spells out attributes, with and without the optional ones.
!m = tensor<4x4xf32>
!s = tensor<f32>
!n = tensor<i32>
!two = tensor<2xi32>
!token = !stablehlo.token
func.func @shapes(%m: !m, %s: !s, %n: !n, %two: !two) {
  %0 = stablehlo.broadcast %s, sizes = [4, 4] : (!s) -> !m
  %1 = stablehlo.broadcast_in_dim %s, dims=[] : (!s) -> !m
  %2 = stablehlo.concatenate %m, %m, dim = 1 : (!m, !m) -> tensor<4x8xf32>
  %3 = stablehlo.iota dim = 1 : !m
  %4 = stablehlo.pad %m, %s, low = [-1, 0], high = [1, 0], interior = [0, 0] : (!m, !s) -> !m
  %5 = stablehlo.reshape %m : (!m) -> !m
  %6 = stablehlo.reverse %m, dims = [0] : (!m) -> !m
  %7 = stablehlo.slice %m [0:4:1, 1:4:2] : (!m) -> tensor<4x2xf32>
  %8 = stablehlo.slice %s [] : (!s) -> !s
  %9 = stablehlo.transpose %m, dims = [1, 0] : (!m) -> !m
  %10 = stablehlo.dynamic_slice %m, %n, %n, sizes = [4, 4] : (!m, !n, !n) -> !m
  %11 = stablehlo.dynamic_update_slice %m, %m, %n, %n : (!m, !m, !n, !n) -> !m
  %12 = stablehlo.dynamic_broadcast_in_dim %m, %two, dims = [0, 1] {known_nonexpanding_dimensions = array<i64: 0>} : (!m, !two) -> !m
  %13 = stablehlo.dynamic_iota %two, dim = 0 : (!two) -> !m
  %14 = stablehlo.dynamic_pad %m, %s, %two, %two, %two : (!m, !s, !two, !two, !two) -> !m
  %15 = stablehlo.dynamic_reshape %m, %two : (!m, !two) -> !m
  %16 = stablehlo.real_dynamic_slice %m, %two, %two, %two : (!m, !two, !two, !two) -> !m
  %17 = stablehlo.get_dimension_size %m, dim = 0 : (!m) -> !n
  %18 = stablehlo.set_dimension_size %m, %n, dim = 0 : (!m, !n) -> tensor<?x4xf32, #stablehlo.bounds<4, ?>>
  %19 = tensor.cast %m : !m to tensor<?x?xf32>
  return
}
func.func @algebra(%m: !m, %c: tensor<1x4x4xf32>, %k: tensor<1x4x4xf32>) {
  %0 = stablehlo.cholesky %m, lower = true : !m
  %1 = stablehlo.cholesky %m, lower = false : !m
  %2 = stablehlo.dot %m, %m, precision = [HIGH, HIGHEST] : (!m, !m) -> !m
  %3 = stablehlo.dot_general %m, %m, batching_dims = [] x [], contracting_dims = [1]x[0] : (!m, !m) -> !m
  %4 = stablehlo.dot_general %m, %m, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT],
      algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1,
      rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (!m, !m) -> tensor<4xf32>
  %5 = stablehlo.einsum %m, %m, config = "ab,bc->ac" : (!m, !m) -> !m
  %6 = stablehlo.unary_einsum %m, config = "ab->ba" : (!m) -> !m
  %7 = stablehlo.fft %m, type = RFFT, length = [4] : (!m) -> tensor<4x3xcomplex<f32>>
  %8 = stablehlo.convolution(%c, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {reverse = [1], pad = [[0, 0]], stride = [1], rhs_dilate = [1], lhs_dilate = [1]}
      {batch_group_count = 1, feature_group_count = 1} : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %9:2 = chlo.top_k(%m, k = 4, is_stable = true) : !m -> (!m, tensor<4x4xi32>)
  %10:2 = chlo.top_k(%m, k = 4, is_stable = false) : !m -> (!m, tensor<4x4xi32>)
  %11:2 = mhlo.topk(%m, k = 4, largest = false) : !m -> (!m, tensor<4x4xi32>)
  return
}
func.func private @identity(!s) -> !s
func.func @others(%s: !s, %shape: tensor<2xi64>, %state: tensor<2xui64>, %m: !m, %v: tensor<4xf32>) {
  %0 = stablehlo.create_token : !token
  %1 = stablehlo.after_all %0, %0 : !token
  %2 = stablehlo.after_all : !token
  %3 = stablehlo.replica_id : tensor<ui32>
  %4 = stablehlo.partition_id : tensor<ui32>
  %5 = stablehlo.tuple %s, %0 : tuple<!s, !token>
  %6 = stablehlo.get_tuple_element %5[1] : (tuple<!s, !token>) -> !token
  %7, %8 = stablehlo.optimization_barrier {a.a} %s, %0 : !s, !token
  stablehlo.optimization_barrier()
  %9 = stablehlo.rng %s, %s, %shape, distribution = NORMAL : (!s, !s, tensor<2xi64>) -> !m
  %10:2 = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  %11 = stablehlo.custom_call @"two words"(%s) {api_version = 1 : i32, has_side_effect = false, called_computations = [], backend_config = ""} : (!s) -> !s
  %12 = stablehlo.custom_call @aliased(%s) {output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (!s) -> !s
  %13 = stablehlo.composite "my.op" %s {decomposition = @identity, version = 0 : i32, composite_attributes = {}} : (!s) -> !s
  %14 = call @identity(%s) <no_inline> {a.a} : (!s) -> !s
  %15:3 = "stablehlo.batch_norm_training"(%m, %v, %v) {epsilon = 1.0e-3 : f32, feature_index = 0} : (!m, tensor<4xf32>, tensor<4xf32>) -> (!m, tensor<4xf32>, tensor<4xf32>)
  %16:3 = "stablehlo.batch_norm_grad"(%m, %v, %v, %v, %m) <{feature_index = 0}> {epsilon = 1.0e-3 : f32} : (!m, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, !m) -> (!m, tensor<4xf32>, tensor<4xf32>)
  %17 = "stablehlo.outfeed"(%s, %0) : (!s, !token) -> !token
  %18 = "stablehlo.infeed"(%0) : (!token) -> !token
  %19 = builtin.unrealized_conversion_cast %s : !s to i32
  return
}
