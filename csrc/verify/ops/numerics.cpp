// Matrix decompositions, Fourier transforms and batch normalization.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

void expect_square_matrices(const OpView& op) {
  const Type& a = op.operand();
  if (a.rank() < 2) op.fail("C2", "a is {}; expected a rank of at least 2", {a});
  if (!can_be_equal(a.shape[a.rank() - 2], a.shape.back())) {
    op.fail("C3", "a is {}; expected its last two dimensions to have one size", {a});
  }
}

// One of a batch norm's operands or results after the first, numbered through both.
struct NormTensor {
  const char* name;
  Label label;
  bool is_per_feature = true;
};

void check_batch_norm(const OpView& op, std::span<const NormTensor> tensors) {
  const Type& operand = op.operand();
  const size_t feature_dim = op.expect_dim("C1", "feature_index", operand.rank());
  int64_t length = kDynamic;  // As far as the vectors so far tell.
  for (size_t i = 1; i <= tensors.size(); ++i) {
    const auto [name, label, is_per_feature] = tensors[i - 1];
    const bool is_operand = i < op.num_operands();
    const Type& type = is_operand ? op.operand(i) : op.result(i - op.num_operands());
    op.expect_element("C2", name, type, operand);
    if (!is_operand) {
      op.expect_shape(label, name, type,
                      is_per_feature ? Shape{op.dim(operand, feature_dim)} : op.shape(operand));
    } else if (is_per_feature) {
      // MLIR compares only the first of them with the operand.
      op.expect_sizes(label, name, type, Ints(i == 1 ? &operand.shape[feature_dim] : &length, 1));
      length = std::max(length, type.shape[0]);
    } else {
      op.expect_sizes(label, name, type, operand.shape);
    }
  }
}

}  // namespace

void check_cholesky(const OpView& op) {
  expect_square_matrices(op);
  op.expect_compatible("C1", "the result", op.result(), op.operand());
}

void check_triangular_solve(const OpView& op) {
  const Type& a = op.operand(0);
  const Type& b = op.operand(1);
  op.expect_same_element("C1", "b", b, a);
  expect_square_matrices(op);
  op.expect_rank("C2", "b", b, a.rank());
  IntList shape(a.shape);
  const bool is_left = op.integer("left_side") != 0;
  shape[a.rank() - 2] = is_left ? a.shape.back() : kDynamic;
  shape[a.rank() - 1] = is_left ? kDynamic : a.shape.back();
  op.expect_sizes("C3", "b", b, shape);
  op.expect_compatible("C4", "the result", op.result(), b);
  if (op.text("transpose_a") == "TRANSPOSE_INVALID") {
    op.fail("transpose_a is TRANSPOSE_INVALID; expected NO_TRANSPOSE, TRANSPOSE or ADJOINT");
  }
}

void check_fft(const OpView& op) {
  const Type& operand = op.operand();
  const NamedInts length = op.ints("fft_length");
  if (length.empty() || length.size() > 3) {
    op.fail("C3", "fft_length {} must have 1 to 3 entries", {Ints(length)});
  }
  if (length.size() > operand.rank()) {
    op.fail("C1", "fft_length {} has more entries than {} has dimensions", {Ints(length), operand});
  }

  const std::string_view type = op.text("fft_type");
  const bool from_real = type == "RFFT";
  const bool to_real = type == "IRFFT";
  const Type& from = op.element(operand);
  const Type& to = op.element(op.result());
  const auto real_part = [&](const Type& element, bool is_real) -> const Type* {
    if (is_real == (element.kind == TypeKind::kComplex)) return nullptr;
    return is_real ? &element : &op.type(element.element);
  };
  if (real_part(from, from_real) == nullptr ||
      real_part(from, from_real) != real_part(to, to_real)) {
    op.fail("C2", "{} cannot turn {} into {}; it takes {} and gives {} of the same precision",
            {type, from, to, from_real ? "f32 or f64" : "complex numbers",
             to_real ? "floats" : "complex numbers"});
  }

  Shape shape = op.shape(operand);
  if (from_real || to_real) {
    const int64_t whole = length.back();
    const int64_t half = whole == 0 ? 0 : whole / 2 + 1;
    IntList expected(operand.shape.first(operand.rank() - length.size()));
    expected.append(length);
    if (to_real) expected.back() = half;
    op.expect_sizes(to_real ? "C5" : "C4", "the operand", operand, expected);
    shape.back() = {to_real ? whole : half};
  }
  op.expect_shape("C5", "the result", op.result(), shape);
}

void check_batch_norm_grad(const OpView& op) {
  static constexpr NormTensor kTensors[] = {{"scale", "C5"},
                                            {"mean", "C4"},
                                            {"variance", "C4"},
                                            {"grad_output", "C3", false},
                                            {"grad_operand", "C3", false},
                                            {"grad_scale", "C4"},
                                            {"grad_offset", "C4"}};
  check_batch_norm(op, kTensors);
}

void check_batch_norm_inference(const OpView& op) {
  static constexpr NormTensor kTensors[] = {{"scale", "C3"},
                                            {"offset", "C4"},
                                            {"mean", "C5"},
                                            {"variance", "C6"},
                                            {"the result", "C7", false}};
  check_batch_norm(op, kTensors);
}

void check_batch_norm_training(const OpView& op) {
  static constexpr NormTensor kTensors[] = {{"scale", "C3"},
                                            {"offset", "C4"},
                                            {"output", "C7", false},
                                            {"batch_mean", "C5"},
                                            {"batch_var", "C6"}};
  check_batch_norm(op, kTensors);
}

}  // namespace sf::verifier
