// The ops of CHLO that have no counterpart in StableHLO.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

using MaybeShape = std::optional<Shape>;

MaybeShape shape_of(const OpView& op, const Type& type) {
  return type.kind == TypeKind::kTensor ? MaybeShape(op.shape(type)) : std::nullopt;
}

bool is_static(const Shape& shape) { return std::ranges::count(shape, kDynamic, &Dim::size) == 0; }

bool is_bounded(const Shape& shape) {
  return std::ranges::any_of(shape, [](Dim dim) { return dim.bound != kDynamic; });
}

// As NumPy, for static or bounded shapes. A bound stands for its size. Dimensions other than 1 must
// be alike.
MaybeShape broadcast_bounded(const Shape& a, const Shape& b) {
  Shape shape(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= shape.size(); ++back) {
    const Dim x = back <= a.size() ? a[a.size() - back] : Dim{1};
    const Dim y = back <= b.size() ? b[b.size() - back] : Dim{1};
    if (x.most() != 1 && y.most() != 1 && (x.size != y.size || x.bound != y.bound)) {
      return std::nullopt;
    }
    shape[shape.size() - back] = x.most() == 1 ? y : x;
  }
  return shape;
}

// As NumPy, unless `dims` places the tensor of lower rank. MLIR accepts shapes that do not
// broadcast, and then knows nothing about the result.
MaybeShape broadcast(const MaybeShape& a, const MaybeShape& b, const Attr* dims) {
  if (!a || !b) return std::nullopt;
  if (dims == nullptr && (is_static(*a) || is_bounded(*a)) && (is_static(*b) || is_bounded(*b))) {
    return broadcast_bounded(*a, *b);
  }
  Shape shape = a->size() > b->size() ? *a : *b;
  const Shape& smaller = a->size() > b->size() ? *b : *a;
  if (dims != nullptr && dims->ints.size() != smaller.size()) return std::nullopt;
  for (Dim& dim : shape) dim.bound = kDynamic;
  for (size_t i = 0; i < smaller.size(); ++i) {
    const size_t at =
        dims != nullptr ? static_cast<size_t>(dims->ints[i]) : shape.size() - smaller.size() + i;
    if (at >= shape.size()) return std::nullopt;
    int64_t& size = shape[at].size;
    const int64_t other = smaller[i].size;
    if (size == 1 || (size == kDynamic && other > 1)) {
      size = other;
    } else if (other != 1 && !can_be_equal(size, other)) {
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
  if (std::cmp_not_equal(sizes[0] + sizes[1], total)) {
    op.fail("{} {} must add up to {}", {name, Ints(sizes), total});
  }
  return sizes.dim(0);
}

// The shape of `whole` without the scanned dimension, whose size must agree with `length`.
Shape slice_of(const OpView& op, const Type& whole, int64_t& length) {
  const size_t dim = op.expect_dim(kUnlabelled, "dimension", whole.rank());
  if (!can_be_equal(whole.shape[dim], length)) {
    op.fail("{} has size {} in the scanned dimension; expected {}",
            {whole, whole.shape[dim], length});
  }
  length = std::max(length, whole.shape[dim]);
  Shape shape;
  for (size_t d = 0; d < whole.rank(); ++d) {
    if (d != dim) shape.push_back(op.dim(whole, d));
  }
  return shape;
}

}  // namespace

void check_broadcasting(const OpView& op) {
  const OpKind kind = op.signature.kind;
  const bool selects = kind == OpKind::kChloBroadcastSelect;
  const Type& lhs = op.operand(selects ? 1 : 0);
  const Type& rhs = op.operand(selects ? 2 : 1);
  const bool compares = kind == OpKind::kChloBroadcastCompare;
  const bool may_rescale = compares || kind == OpKind::kChloBroadcastAdd ||
                           kind == OpKind::kChloBroadcastMaximum ||
                           kind == OpKind::kChloBroadcastMinimum;
  const auto expect_like_lhs = may_rescale ? &OpView::expect_element : &OpView::expect_same_element;
  (op.*expect_like_lhs)(kUnlabelled, "the last operand", rhs, lhs);
  if (kind == OpKind::kChloBroadcastComplex) {
    op.expect_same_element(kUnlabelled, "lhs", lhs, op.type(op.element(op.result()).element));
  } else if (!compares && !selects) {
    (op.*expect_like_lhs)(kUnlabelled, "the result", op.result(), lhs);
  }
  MaybeShape shape = broadcast(shape_of(op, lhs), shape_of(op, rhs),
                               selects ? nullptr : op.attribute("broadcast_dimensions"));
  if (selects) shape = broadcast(shape_of(op, op.operand()), shape, nullptr);
  if (!shape) return;
  if (!selects) return op.expect_shape(kUnlabelled, "the result", op.result(), *shape);
  op.expect_sizes(kUnlabelled, "the result", op.result(), sizes_of(*shape));
}

void check_constant_like(const OpView& op) {
  const Attr& value = *op.attribute("value");
  const Type& element = op.element(op.result());
  // A complex number names the type of its parts, and may leave out its own.
  const bool fits = value.type
                        ? value.kind != AttrKind::kType && value.type == op.result().element
                        : element.kind == TypeKind::kComplex && value.kind == AttrKind::kOther &&
                              value.text.starts_with(
                                  concat("#complex.number<:", op.type(element.element).spelling));
  if (!fits) op.fail("value must be a scalar of the result's element type, {}", {element});
  if (const auto shape = shape_of(op, op.operand())) {
    op.expect_shape(kUnlabelled, "the result", op.result(), *shape);
  }
}

void check_top_k(const OpView& op) {
  const Type& operand = op.operand();
  op.expect_element(kUnlabelled, "values", op.result(0), operand);
  if (op.element(op.result(1)).spelling != "i32") {
    op.fail("indices is {}; expected elements of i32", {op.result(1)});
  }
  if (operand.kind != TypeKind::kTensor) return;
  if (operand.rank() == 0) op.fail("the operand is {}; expected a rank of at least 1", {operand});
  Shape shape = op.shape(operand);
  const int64_t k = op.integer("k");
  const int64_t most = shape.back().size;
  if (most != kDynamic && k > most) {
    op.fail("k is {}, but the last dimension has only {} elements", {k, most});
  }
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
    const Type& input = op.operand(i);
    const Type& argument = op.type(body.arguments[i]);
    op.expect_element(kUnlabelled, "an argument of the body", argument, input);
    op.expect_shape(kUnlabelled, "an argument of the body", argument, slice_of(op, input, length));
  }
  for (size_t i = 0; i < outputs; ++i) {
    if (op.result(i).kind != TypeKind::kTensor) continue;
    op.expect_sizes(kUnlabelled, "a value returned by the body", op.type(body.returned[i]),
                    sizes_of(slice_of(op, op.result(i), length)));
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
