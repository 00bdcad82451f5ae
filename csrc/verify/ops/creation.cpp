// Ops whose results do not come from the elements of an operand.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

const Type& type_of_value(const OpView& op, bool may_be_scalar) {
  const Attr& value = *op.attribute("value");
  const bool is_scalar = value.kind == AttrKind::kInteger || value.kind == AttrKind::kFloat;
  const bool has_elements = value.kind == AttrKind::kDenseElements ||
                            value.kind == AttrKind::kResource ||
                            (value.kind == AttrKind::kOther && value.type);  // as `sparse<...>`
  if (has_elements || (is_scalar && may_be_scalar)) return op.type(value.type);
  op.fail("the attribute value must be elements of {}, as dense<...>", {op.result()});
}

}  // namespace

std::optional<IntList> check_shape_operand(const OpView& op, Label label, uint32_t operand_index) {
  const Type& holder = op.operand(operand_index);
  // MLIR compares the length of a shape that is not constant only for a reshape.
  if (!op.constant_value(operand_index) && op.signature.kind != OpKind::kDynamicReshape &&
      op.signature.kind != OpKind::kRng) {
    return std::nullopt;
  }
  if (holder.shape[0] != op.result().rank()) {
    op.fail(label, "the shape operand is {}; expected one element for each dimension of {}",
            {holder, op.result()});
  }
  std::optional<IntList> shape = op.constant(operand_index);
  if (shape) {
    op.expect_at_least(kUnlabelled, {*shape, "the shape operand"}, 0);
    op.expect_shape(kUnlabelled, "the result", op.result(), *shape);
  }
  return shape;
}

void check_constant(const OpView& op) {
  const Type& value = type_of_value(op, false);
  const Type& result = op.result();
  if (&value == &result) return;
  const Type& element = op.element(result);
  const bool is_stored = element.quantization != nullptr && value.element == element.element &&
                         value.kind == result.kind && value.encoding == result.encoding &&
                         same(value.shape, result.shape);
  if (is_stored) return;
  op.fail(op.signature.kind == OpKind::kConstant ? "C1" : kUnlabelled,
          "the value is {}, but the result is {}", {value, result});
}

void check_exact_constant(const OpView& op) {
  const Type& value = type_of_value(op, true);
  if (&value != &op.result()) {
    op.fail("the value is {}, but the result is {}", {value, op.result()});
  }
  const Type& element = op.element(op.result());
  if (op.signature.kind == OpKind::kArithConstant && element.signedness != Signedness::kSignless) {
    op.fail("the result is {}; expected signless integers", {op.result()});
  }
}

void check_iota(const OpView& op) { op.expect_dim("C1", "iota_dimension", op.result().rank()); }

void check_dynamic_iota(const OpView& op) {
  check_shape_operand(op, "C2", 0);
  check_iota(op);
}

void check_rng(const OpView& op) {
  op.expect_same_element("C1", "b", op.operand(1), op.operand(0));
  op.expect_same_element("C1", "the result", op.result(), op.operand(0));
  if (op.text("rng_distribution") == "NORMAL" && op.element(op.result()).kind != TypeKind::kFloat) {
    op.fail("C2", "a NORMAL distribution needs floats, not {}", {op.element(op.result())});
  }
  check_shape_operand(op, "C3", 2);
}

void check_rng_bit_generator(const OpView& op) {
  op.expect_sizes("C1", "output_state", op.result(0), op.operand().shape);
}

void check_scalar_result(const OpView& op) {
  op.expect_rank(kUnlabelled, "the result", op.result(), 0);
}

void check_get_dimension_size(const OpView& op) {
  op.expect_dim("C1", "dimension", op.operand().rank());
  check_scalar_result(op);
}

void check_tensor_cast(const OpView& op) {
  op.expect_same_element(kUnlabelled, "the result", op.result(), op.operand());
  if (op.operand().kind != TypeKind::kTensor) return;
  op.expect_sizes(kUnlabelled, "the result", op.result(), op.operand().shape);
}

}  // namespace sf::verifier
