// Ops that cut tensors, join them or pad them.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

// The operands from `first` on are the start indices.
void check_start_indices(const OpView& op, Label count, Label types, size_t first) {
  if (op.num_operands() < first) {
    op.fail("it has {} operands; expected at least {}", {op.num_operands(), first});
  }
  op.expect_count(count, "start indices", op.num_operands() - first, op.operand().rank());
  for (size_t i = first + 1; i < op.num_operands(); ++i) {
    op.expect_same_element(types, "a later start index", op.operand(i), op.operand(first));
  }
}

void expect_within_operand(const OpView& op, Label label, const char* what, Ints sizes) {
  const Ints shape = op.operand().shape;
  for (size_t d = 0; d < shape.size(); ++d) {
    if (shape[d] == kDynamic || sizes[d] <= shape[d]) continue;
    op.fail(label, "{} {} exceeds the operand's shape {} in dimension {}", {what, sizes, shape, d});
  }
}

// The operands from `first` on have one type, with an element for each dimension.
void check_per_dim_operands(const OpView& op, Label label, size_t first) {
  for (size_t i = first; i < op.num_operands(); ++i) {
    if (op.operand(i).shape[0] != op.operand().rank()) {
      op.fail(label, "operand {} is {}; expected one element for each dimension of {}",
              {i, op.operand(i), op.operand()});
    }
    op.expect_same_element(kUnlabelled, "a later list of indices", op.operand(i),
                           op.operand(first));
  }
}

void check_padded_shape(const OpView& op, Ints low, Ints high, Ints interior) {
  Shape shape = op.shape(op.operand());
  for (uint32_t d = 0; d < shape.size(); ++d) {
    int64_t& size = shape[d].most();
    if (size == kDynamic) continue;
    const int64_t between = op.multiply(std::max<int64_t>(size - 1, 0), interior[d]);
    size = op.add(op.add(size, between), op.add(low[d], high[d]));
    if (size < 0) {
      op.fail("C4", "the padding leaves dimension {} with the negative size {}", {d, size});
    }
  }
  op.expect_shape("C4", "the result", op.result(), shape);
}

}  // namespace

void check_slice(const OpView& op) {
  const Type& operand = op.operand();
  const NamedInts start = op.ints("start_indices");
  const NamedInts limit = op.ints("limit_indices");
  const NamedInts strides = op.ints("strides");
  for (const NamedInts& list : {start, limit, strides}) op.expect_size("C2", list, operand.rank());
  op.expect_at_least("C3", start, 0);
  op.expect_at_least("C4", strides, 1);
  Shape shape;
  for (size_t d = 0; d < operand.rank(); ++d) {
    const int64_t most = op.dim(operand, d).most();
    if (start[d] > limit[d] || (most != kDynamic && limit[d] > most)) {
      op.fail("C3", "dimension {} is cut from {} to {}; expected start <= limit <= {}",
              {d, start[d], limit[d], most});
    }
    const int64_t length = limit[d] - start[d];
    shape.push_back({strides[d] == 1 || length == 0 ? length : (length - 1) / strides[d] + 1});
  }
  op.expect_result("C5", "C1", shape);
}

void check_dynamic_slice(const OpView& op) {
  check_start_indices(op, "C2", "C3", 1);
  const NamedInts sizes = op.ints("slice_sizes");
  op.expect_size("C2", sizes, op.operand().rank());
  op.expect_at_least("C4", sizes, 0);
  expect_within_operand(op, "C4", sizes.name, sizes);
  op.expect_shape("C5", "the result", op.result(), sizes);
  op.expect_same_element("C1", "the result", op.result(), op.operand());
}

void check_real_dynamic_slice(const OpView& op) {
  op.expect_same_element(kUnlabelled, "the result", op.result(), op.operand());
  check_per_dim_operands(op, kUnlabelled, 1);
}

void check_dynamic_update_slice(const OpView& op) {
  check_start_indices(op, "C4", "C5", 2);
  op.expect_result("C1", "C1", op.shape(op.operand()));
  op.expect_same_element("C2", "the update", op.operand(1), op.operand());
  op.expect_rank("C3", "the update", op.operand(1), op.operand().rank());
  expect_within_operand(op, "C6", "the update's shape", op.operand(1).shape);
}

void check_concatenate(const OpView& op) {
  if (op.num_operands() == 0) op.fail("C3", "it has no operands; expected at least one", {});
  const Type& first = op.operand();
  const size_t joined = op.expect_dim("C4", "dimension", first.rank());
  Shape shape = op.shape(first);
  for (size_t i = 1; i < op.num_operands(); ++i) {
    const Type& next = op.operand(i);
    op.expect_same_element("C1", "a later operand", next, first);
    op.expect_rank("C2", "a later operand", next, first.rank());
    for (size_t d = 0; d < first.rank(); ++d) {
      Dim& known = shape[d];
      const Dim more = op.dim(next, d);
      if (d == joined) {
        const int64_t a = known.most();
        const int64_t b = more.most();
        const int64_t sum = a == kDynamic || b == kDynamic ? kDynamic : op.add(a, b);
        known = known.size != kDynamic && more.size != kDynamic ? Dim{sum} : Dim{kDynamic, sum};
      } else if (!can_match(known, more)) {
        op.fail("C2", "operand {} is {}; expected size {} in dimension {}",
                {i, next, known.most(), d});
      } else {
        known = tighter(known, more);
      }
    }
  }
  op.expect_result("C6", "C5", shape);
}

void check_pad(const OpView& op) {
  op.expect_same_element("C1", "padding_value", op.operand(1), op.operand());
  op.expect_same_element("C1", "the result", op.result(), op.operand());
  const NamedInts low = op.ints("edge_padding_low");
  const NamedInts high = op.ints("edge_padding_high");
  const NamedInts interior = op.ints("interior_padding");
  for (const NamedInts& list : {low, high, interior}) {
    op.expect_size("C2", list, op.operand().rank());
  }
  op.expect_at_least("C3", interior, 0);
  check_padded_shape(op, low, high, interior);
}

void check_dynamic_pad(const OpView& op) {
  op.expect_same_element("C1", "padding_value", op.operand(1), op.operand());
  op.expect_same_element("C1", "the result", op.result(), op.operand());
  check_per_dim_operands(op, "C2", 2);
  op.expect_rank("C4", "the result", op.result(), op.operand().rank());
  const auto low = op.constant(2);
  const auto high = op.constant(3);
  const auto interior = op.constant(4);
  if (!interior) return;
  op.expect_at_least("C3", {*interior, "interior_padding"}, 0);
  if (low && high && op.operand().has_static_shape() && op.result().has_static_shape()) {
    check_padded_shape(op, *low, *high, *interior);
  }
}

}  // namespace sf::verifier
