// Ops that rearrange or repeat all the elements of one operand.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

size_t quantized_dim(const OpView& op, const Type& tensor) {
  return static_cast<size_t>(op.element(tensor).quantization->dimension);
}

enum class Granularity : uint8_t { kNone, kPerTensor, kPerAxis };

Granularity granularity(const OpView& op, const Type& tensor) {
  const Type& element = op.element(tensor);
  if (element.quantization == nullptr) return Granularity::kNone;
  return is_per_axis(element) ? Granularity::kPerAxis : Granularity::kPerTensor;
}

// For an operand and a result whose elements are compatible.
void expect_same_scales(const OpView& op) {
  const Type& from = op.element(op.operand());
  if (from.quantization == nullptr) return;
  const Quantization& before = *from.quantization;
  const Quantization& after = *op.element(op.result()).quantization;
  if (same(before.scales, after.scales) && same(before.zero_points, after.zero_points)) return;
  op.fail("C1", "the result is {}; expected the scales and zero points of {}", {op.result(), from});
}

void check_broadcast_elements(const OpView& op) {
  op.expect_element("C1", "the result", op.result(), op.operand());
  if (granularity(op, op.result()) != Granularity::kPerAxis) return expect_same_scales(op);
  const NamedInts dims = op.ints("broadcast_dimensions");
  const size_t from = quantized_dim(op, op.operand());
  if (quantized_dim(op, op.result()) != dims.dim(from)) {
    op.fail("C6",
            "the result is quantized along dimension {}; expected {}, where the operand's goes",
            {quantized_dim(op, op.result()), dims[from]});
  }
  if (op.operand().shape[from] != 1) return;
  if (op.result().shape[dims.dim(from)] == kDynamic) {
    op.fail("C6", "the result repeats one scale, so its quantized dimension must be static", {});
  }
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
}

// Returns whether both counts are known.
bool check_element_count(const OpView& op, Ints result_shape) {
  const Type& operand = op.operand();
  if (!operand.has_static_shape() || std::ranges::count(result_shape, kDynamic) != 0) return false;
  if (op.product(operand.shape) == op.product(result_shape)) return true;
  op.fail("C2", "the operand {} has {} elements, but the shape {} has {}",
          {operand, op.product(operand.shape), result_shape, op.product(result_shape)});
}

void check_reshaped(const OpView& op) {
  const Type& operand = op.operand();
  const Ints result_shape = op.result().shape;
  if (!check_element_count(op, result_shape)) return;
  if (granularity(op, operand) != granularity(op, op.result())) return;
  expect_same_scales(op);
  if (granularity(op, operand) != Granularity::kPerAxis) return;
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
  op.expect_same_element(kUnlabelled, "the result", op.result(), op.operand());
}

void check_broadcast_in_dim(const OpView& op) {
  check_broadcast_dims(op, op.result().shape, true);
  check_broadcast_elements(op);
}

void check_dynamic_broadcast_in_dim(const OpView& op) {
  check_broadcast_dims(op, op.result().shape, false);
  // MLIR looks at quantized elements only if those of the result are per axis.
  const Granularity from = granularity(op, op.operand());
  const Granularity to = granularity(op, op.result());
  if (to == Granularity::kPerAxis && from != to) {
    op.fail("C1", "the result is quantized per axis, but the operand {} is not", {op.operand()});
  }
  if (from == to && to != Granularity::kPerTensor) check_broadcast_elements(op);
  const auto shape = check_shape_operand(op, "C7", 1);
  if (shape && op.operand().has_static_shape()) check_broadcast_dims(op, *shape, false);
  DimSet known =
      op.expect_dims("C9", "C8", op.ints("known_expanding_dimensions"), op.operand().rank());
  op.expect_new_dims("C10", "C8", op.ints("known_nonexpanding_dimensions"), known);
}

void check_reshape(const OpView& op) {
  op.expect_element("C1", "the result", op.result(), op.operand());
  check_reshaped(op);
}

void check_dynamic_reshape(const OpView& op) {
  // MLIR lets it go between plain, per-tensor and per-axis elements.
  if (const Granularity from = granularity(op, op.operand());
      from == granularity(op, op.result())) {
    op.expect_element("C1", "the result", op.result(), op.operand());
    if (from == Granularity::kPerTensor) expect_same_scales(op);
  }
  check_reshaped(op);
  if (const auto shape = check_shape_operand(op, "C4", 1)) check_element_count(op, *shape);
}

void check_transpose(const OpView& op) {
  const Type& operand = op.operand();
  const NamedInts permutation = op.ints("permutation");
  op.expect_size("C2", permutation, operand.rank());
  op.expect_dims("C2", "C2", permutation, operand.rank());
  Shape shape;
  for (size_t d = 0; d < operand.rank(); ++d) shape.push_back(op.dim(operand, permutation.dim(d)));
  op.expect_shape("C3", "the result", op.result(), shape);
  op.expect_element("C1", "the result", op.result(), operand);
  expect_same_scales(op);
  if (granularity(op, operand) != Granularity::kPerAxis) return;
  const size_t to = quantized_dim(op, op.result());
  if (permutation.dim(to) != quantized_dim(op, operand)) {
    op.fail("C4",
            "the result is quantized along dimension {}, which was {} and not the operand's {}",
            {to, permutation[to], quantized_dim(op, operand)});
  }
}

void check_reverse(const OpView& op) {
  op.expect_result("C1", "C1", op.shape(op.operand()));
  op.expect_dims("C3", "C2", op.ints("dimensions"), op.operand().rank());
}

void check_set_dimension_size(const OpView& op) {
  op.expect_rank(kUnlabelled, "size", op.operand(1), 0);
  Shape shape = op.shape(op.operand());
  Dim& dim = shape[op.expect_dim(kUnlabelled, "dimension", shape.size())];
  const int64_t most = dim.most();
  const auto size = op.constant(1);
  dim = size && (*size)[0] == most ? Dim{most} : Dim{kDynamic, most};
  op.expect_shape(kUnlabelled, "the result", op.result(), shape);
  op.expect_element(kUnlabelled, "the result", op.result(), op.operand());
}

}  // namespace sf::verifier
