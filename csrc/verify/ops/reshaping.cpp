// Ops that rearrange or repeat all the elements of one operand.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

size_t quantized_dim(const OpView& op, const Type& tensor) {
  return static_cast<size_t>(op.element(tensor).quantization->dimension);
}

// The result has the operand's elements. Per-axis ones may move to another dimension, and with
// `may_repeat` their scales may change too. Returns whether they are per-axis.
bool check_moved_elements(const OpView& op, bool may_repeat) {
  const Type& from = op.element(op.operand());
  // MLIR lets the dynamic ops go between quantized elements and others.
  const bool is_mixed =
      (from.quantization == nullptr) != (op.element(op.result()).quantization == nullptr);
  if (is_mixed && op.num_operands() > 1) return false;
  op.expect_element("C1", "the result", op.result(), op.operand());
  if (from.quantization == nullptr) return false;
  const Quantization& before = *from.quantization;
  const Quantization& after = *op.element(op.result()).quantization;
  if (!(is_per_axis(from) && may_repeat) &&
      (!same(before.scales, after.scales) || !same(before.zero_points, after.zero_points))) {
    op.fail("C1", "the result is {}; expected the scales and zero points of {}",
            {op.result(), from});
  }
  return is_per_axis(from);
}

void check_broadcast_quantization(const OpView& op, NamedInts dims) {
  const size_t from = quantized_dim(op, op.operand());
  if (quantized_dim(op, op.result()) != dims.dim(from)) {
    op.fail("C6",
            "the result is quantized along dimension {}; expected {}, where the operand's goes",
            {quantized_dim(op, op.result()), dims[from]});
  }
  if (op.operand().shape[from] != 1) return;
  const Quantization& one = *op.element(op.operand()).quantization;
  const Quantization& many = *op.element(op.result()).quantization;
  for (size_t i = 0; i < many.scales.size(); ++i) {
    if (many.scales[i] == one.scales[0] && many.zero_points[i] == one.zero_points[0]) continue;
    op.fail("C6", "slice {} of the result must repeat the scale and zero point of {}",
            {i, op.element(op.operand())});
  }
}

// With `exact`, a dynamic dimension of the result does not fit a static one of the operand.
void check_broadcast_dims(const OpView& op, Ints result_shape, bool exact) {
  const Type& operand = op.operand();
  const bool per_axis = check_moved_elements(op, true);
  const NamedInts dims = op.ints("broadcast_dimensions");
  op.expect_size("C2", dims, operand.rank());
  op.expect_dims("C3", "C4", dims, result_shape.size());
  for (size_t d = 0; d < dims.size(); ++d) {
    const int64_t from = operand.shape[d];
    const int64_t to = result_shape[dims.dim(d)];
    if (from == 1 || from == to || from == kDynamic || (to == kDynamic && !exact)) continue;
    op.fail("C5", "operand dimension {} has size {}; expected 1, or {} as result dimension {}",
            {d, from, to, dims[d]});
  }
  if (per_axis) check_broadcast_quantization(op, dims);
}

void check_reshaped(const OpView& op, Ints result_shape) {
  const Type& operand = op.operand();
  const bool per_axis = check_moved_elements(op, false);
  if (!operand.has_static_shape() || std::ranges::count(result_shape, kDynamic) != 0) return;
  if (op.product(operand.shape) != op.product(result_shape)) {
    op.fail("C2", "the operand {} has {} elements, but the shape {} has {}",
            {operand, op.product(operand.shape), result_shape, op.product(result_shape)});
  }
  if (!per_axis) return;
  const size_t from = quantized_dim(op, operand);
  const size_t to = quantized_dim(op, op.result());
  if (operand.shape[from] != result_shape[to] ||
      op.product(operand.shape.first(from)) != op.product(result_shape.first(to))) {
    op.fail("C3",
            "quantized dimension {} of the shape {} does not become dimension {} of {} as a whole",
            {from, operand.shape, to, result_shape});
  }
}

}  // namespace

void check_broadcast(const OpView& op) {
  const NamedInts sizes = op.ints("broadcast_sizes");
  op.expect_at_least(kUnlabelled, sizes, 0);
  IntList shape(sizes);
  shape.append(op.operand().shape);
  op.expect_shape(kUnlabelled, "the result", op.result(), shape);
  op.expect_element(kUnlabelled, "the result", op.result(), op.operand());
}

void check_broadcast_in_dim(const OpView& op) { check_broadcast_dims(op, op.result().shape, true); }

void check_dynamic_broadcast_in_dim(const OpView& op) {
  check_broadcast_dims(op, op.result().shape, false);
  if (const auto shape = check_shape_operand(op, "C7", 1)) check_broadcast_dims(op, *shape, false);
  DimSet known =
      op.expect_dims("C9", "C8", op.ints("known_expanding_dimensions"), op.operand().rank());
  op.expect_new_dims("C10", "C8", op.ints("known_nonexpanding_dimensions"), known);
}

void check_reshape(const OpView& op) { check_reshaped(op, op.result().shape); }

void check_dynamic_reshape(const OpView& op) {
  check_reshaped(op, op.result().shape);
  if (const auto shape = check_shape_operand(op, "C4", 1)) check_reshaped(op, *shape);
}

void check_transpose(const OpView& op) {
  const Type& operand = op.operand();
  const NamedInts permutation = op.ints("permutation");
  op.expect_size("C2", permutation, operand.rank());
  op.expect_dims("C2", "C2", permutation, operand.rank());
  Shape shape;
  for (size_t d = 0; d < operand.rank(); ++d) shape.push_back(op.dim(operand, permutation.dim(d)));
  op.expect_shape("C3", "the result", op.result(), shape);
  if (!check_moved_elements(op, false)) return;
  const size_t to = quantized_dim(op, op.result());
  if (permutation.dim(to) != quantized_dim(op, operand)) {
    op.fail("C4",
            "the result is quantized along dimension {}, which was {} and not the operand's {}",
            {to, permutation[to], quantized_dim(op, operand)});
  }
}

void check_reverse(const OpView& op) {
  op.expect_compatible("C1", "the result", op.result(), op.operand());
  op.expect_dims("C3", "C2", op.ints("dimensions"), op.operand().rank());
}

void check_set_dimension_size(const OpView& op) {
  op.expect_rank(kUnlabelled, "size", op.operand(1), 0);
  Shape shape = op.shape(op.operand());
  Dim& dim = shape[op.expect_dim(kUnlabelled, "dimension", shape.size())];
  const int64_t most = dim.most();
  const auto size = op.constant(1);
  dim = size && (*size)[0] == most ? Dim{most} : Dim{kDynamic, most};
  op.expect_result(kUnlabelled, kUnlabelled, shape);
}

}  // namespace sf::verifier
