// The checks that contracts.cpp names, by the file that holds them.
#pragma once

#include "verify/ops/op_view.h"

namespace sf::verifier {

using Check = void(const OpView&);

// elementwise.cpp
Check check_same_type, check_same_shape, check_add, check_real_part, check_complex, check_compare,
    check_clamp, check_select, check_bitcast_convert, check_uniform_quantize,
    check_uniform_dequantize, check_identity;

// creation.cpp
Check check_constant, check_exact_constant, check_iota, check_dynamic_iota, check_rng,
    check_rng_bit_generator, check_scalar_result, check_get_dimension_size, check_tensor_cast;

// reshaping.cpp
Check check_broadcast, check_broadcast_in_dim, check_dynamic_broadcast_in_dim, check_reshape,
    check_dynamic_reshape, check_transpose, check_reverse, check_set_dimension_size;

// slicing.cpp
Check check_slice, check_dynamic_slice, check_real_dynamic_slice, check_dynamic_update_slice,
    check_concatenate, check_pad, check_dynamic_pad;

// indexing.cpp
Check check_gather, check_dynamic_gather, check_scatter;

// contraction.cpp
Check check_dot, check_dot_general, check_ragged_dot, check_convolution;

// numerics.cpp
Check check_cholesky, check_triangular_solve, check_fft, check_batch_norm_grad,
    check_batch_norm_inference, check_batch_norm_training;

// reduction.cpp
Check check_reduce, check_reduce_window, check_select_and_scatter, check_map, check_sort;

// control_flow.cpp
Check check_if, check_case, check_while, check_tuple, check_get_tuple_element, check_async_start,
    check_async_done, check_composite, check_propagation_barrier;

// communication.cpp
Check check_all_gather, check_all_reduce, check_all_to_all, check_reduce_scatter,
    check_collective_broadcast, check_collective_reduce, check_collective_permute, check_infeed,
    check_outfeed, check_recv, check_send;

// custom_call.cpp
Check check_custom_call;

// chlo.cpp
Check check_broadcasting, check_constant_like, check_top_k, check_scan;

// What several of those files share.

// `body` takes two values for each input and returns one, of a type that the input promotes to.
// Its arguments are scalars, or have some of the sizes `allowed`, in order.
void check_reducer(const OpView& op, Label label, const Body& body, TypeIds inputs,
                   TypeIds initial_values, Ints allowed = {});

void expect_returns_predicate(const OpView& op, Label label, const char* what, const Body& body);

// The operand that holds the result's shape has the right length and, if it is constant, the
// right values, which are returned.
std::optional<IntList> check_shape_operand(const OpView& op, Label label, uint32_t operand_index);

}  // namespace sf::verifier
