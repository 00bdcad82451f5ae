// The ops of CHLO that have no counterpart in StableHLO.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

using MaybeShape = std::optional<IntList>;

MaybeShape sizes_of(const Type& type) {
  return type.kind == TypeKind::kTensor ? MaybeShape(type.shape) : std::nullopt;
}

// As NumPy, unless `dims` places the tensor of lower rank. MLIR accepts shapes that do not
// broadcast, and then knows nothing about the result.
MaybeShape broadcast(const MaybeShape& a, const MaybeShape& b, const Attr* dims) {
  if (!a || !b) return std::nullopt;
  const bool is_placed = dims != nullptr && !dims->ints.empty();
  IntList shape = a->size() > b->size() ? *a : *b;
  const IntList& smaller = a->size() > b->size() ? *b : *a;
  if (is_placed && dims->ints.size() != smaller.size()) return std::nullopt;
  for (size_t i = 0; i < smaller.size(); ++i) {
    const size_t at =
        is_placed ? static_cast<size_t>(dims->ints[i]) : shape.size() - smaller.size() + i;
    if (at >= shape.size()) return std::nullopt;
    int64_t& size = shape[at];
    if (size == 1 || (size == kDynamic && smaller[i] > 1)) {
      size = smaller[i];
    } else if (smaller[i] != 1 && !can_be_equal(size, smaller[i])) {
      return std::nullopt;
    }
  }
  return shape;
}

// How many of `total` operands or results run along the scanned dimension; the rest are carried.
size_t num_scanned(const OpView& op, const char* name, size_t total) {
  const NamedInts sizes = op.ints(name);
  op.expect_size(kUnlabelled, sizes, 2);
  op.expect_at_least(kUnlabelled, sizes, 0);
  if (std::cmp_not_equal(sizes[0] + sizes[1], total))
    op.fail("{} {} must add up to {}", {name, Ints(sizes), total});
  return sizes.dim(0);
}

// `slice` is `whole` without the scanned dimension, whose size must agree with `length`.
void expect_slice(const OpView& op, const char* what, const Type& slice, const Type& whole,
                  int64_t& length) {
  if (whole.kind != TypeKind::kTensor) return;
  const size_t dim = op.expect_dim(kUnlabelled, "dimension", whole.rank());
  if (!can_be_equal(whole.shape[dim], length))
    op.fail("{} has size {} in the scanned dimension; expected {}",
            {whole, whole.shape[dim], length});
  length = std::max(length, whole.shape[dim]);
  IntList shape(whole.shape.first(dim));
  shape.append(whole.shape.subspan(dim + 1));
  op.expect_sizes(kUnlabelled, what, slice, shape);
}

}  // namespace

void check_broadcasting(const OpView& op) {
  const OpKind kind = op.signature.kind;
  const bool selects = kind == OpKind::kChloBroadcastSelect;
  const Type& lhs = op.operand(selects ? 1 : 0);
  const Type& rhs = op.operand(selects ? 2 : 1);
  op.expect_element(kUnlabelled, "the last operand", rhs, lhs);
  if (kind == OpKind::kChloBroadcastComplex) {
    op.expect_same_element(kUnlabelled, "lhs", lhs, op.type(op.element(op.result()).element));
  } else if (kind != OpKind::kChloBroadcastCompare && !selects) {
    op.expect_element(kUnlabelled, "the result", op.result(), lhs);
  }
  MaybeShape shape = broadcast(sizes_of(lhs), sizes_of(rhs),
                               selects ? nullptr : op.attribute("broadcast_dimensions"));
  if (selects) shape = broadcast(shape, sizes_of(op.operand()), nullptr);
  if (shape) op.expect_shape(kUnlabelled, "the result", op.result(), *shape);
}

void check_constant_like(const OpView& op) {
  const Attr& value = *op.attribute("value");
  const Type& element = op.element(op.result());
  const bool fits = value.kind != AttrKind::kType && value.type == op.result().element;
  if (!fits) op.fail("value must be a scalar of the result's element type, {}", {element});
  if (const auto shape = op.common_shape(kUnlabelled, "the operands", op.signature.operands)) {
    op.expect_shape(kUnlabelled, "the result", op.result(), *shape);
  }
}

void check_top_k(const OpView& op) {
  const Type& operand = op.operand();
  op.expect_element(kUnlabelled, "values", op.result(0), operand);
  if (op.element(op.result(1)).spelling != "i32")
    op.fail("indices is {}; expected elements of i32", {op.result(1)});
  if (operand.kind != TypeKind::kTensor) return;
  if (operand.rank() == 0) op.fail("the operand is {}; expected a rank of at least 1", {operand});
  Shape shape = op.shape(operand);
  const int64_t k = op.integer("k");
  const int64_t most = shape.back().size;
  if (most != kDynamic && k > most)
    op.fail("k is {}, but the last dimension has only {} elements", {k, most});
  shape.back() = {k};
  op.expect_shape(kUnlabelled, "values", op.result(0), shape);
  op.expect_shape(kUnlabelled, "indices", op.result(1), shape);
}

void check_scan(const OpView& op) {
  const size_t inputs = num_scanned(op, "operandSegmentSizes", op.num_operands());
  const size_t outputs = num_scanned(op, "resultSegmentSizes", op.num_results());
  if (inputs + outputs == 0) op.fail("it has neither inputs nor outputs to scan");
  const Body body = op.body();
  op.expect_count(kUnlabelled, "arguments of the body", body.arguments.size(), op.num_operands());
  op.expect_count(kUnlabelled, "values returned by the body", body.returned.size(),
                  op.num_results());
  int64_t length = op.integer("scan_dim_size", kDynamic);
  for (size_t i = 0; i < inputs; ++i) {
    op.expect_element(kUnlabelled, "an argument of the body", op.type(body.arguments[i]),
                      op.operand(i));
    expect_slice(op, "an argument of the body", op.type(body.arguments[i]), op.operand(i), length);
  }
  for (size_t i = 0; i < outputs; ++i) {
    expect_slice(op, "a value returned by the body", op.type(body.returned[i]), op.result(i),
                 length);
  }
  const TypeIds carried = op.signature.operands.subspan(inputs);
  op.expect_count(kUnlabelled, "carried results", op.num_results() - outputs, carried.size());
  op.expect_compatible(kUnlabelled, "the carried arguments", body.arguments.span().subspan(inputs),
                       carried);
  for (size_t i = outputs; i < op.num_results(); ++i) {
    op.expect_sizes(kUnlabelled, "a carried result", op.result(i), op.type(body.returned[i]).shape);
  }
}

}  // namespace sf::verifier
