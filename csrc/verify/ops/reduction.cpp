// Ops that apply a body to elements.
#include "verify/ops/checks.h"
#include "verify/ops/window.h"

namespace sf::verifier {
namespace {

bool are_floats(const Type& a, const Type& b) {
  return a.kind == TypeKind::kFloat && b.kind == TypeKind::kFloat;
}

// Unlike the specification, MLIR lets any float stand for any other.
bool is_promotable(const OpView& op, const Type& from_tensor, const Type& to_tensor) {
  const Type& from = op.element(from_tensor);
  const Type& to = op.element(to_tensor);
  if (from.kind != to.kind) return false;
  if (from.quantization != nullptr && from.quantization->expressed != to.quantization->expressed) {
    return false;
  }
  return from.kind == TypeKind::kFloat || op.bit_width(from) <= op.bit_width(to);
}

bool is_subsequence(Ints shape, Ints allowed) {
  size_t matched = 0;
  for (const int64_t size : allowed) {
    if (matched < shape.size() && can_be_equal(shape[matched], size)) ++matched;
  }
  return matched == shape.size();
}

bool is_scalar_of(const OpView& op, const Type& type, const Type& tensor) {
  return type.kind == TypeKind::kTensor && type.rank() == 0 &&
         &op.element(type) == &op.element(tensor);
}

// Returns the inputs, which the initial values follow.
TypeIds check_inputs(const OpView& op, Label count_label, Label shape_label) {
  const size_t count = op.num_operands() / 2;
  if (count == 0 || op.num_operands() % 2 != 0 || op.num_results() != count) {
    op.fail(
        count_label,
        "it has {} operands and {} results; expected an input and an initial value for each result",
        {op.num_operands(), op.num_results()});
  }
  for (size_t i = 1; i < count; ++i) {
    op.expect_sizes(shape_label, "a later input", op.operand(i), op.operand().shape);
  }
  return op.signature.operands.first(count);
}

void check_reduced(const OpView& op, Label shape_label, Label element_label, const Body& body,
                   size_t index, const Shape& shape) {
  op.expect_shape(shape_label, "a result", op.result(index), shape);
  op.expect_element(element_label, "a result", op.result(index), op.type(body.returned[index]));
}

Window read_window(const OpView& op) {
  const NamedInts sizes = op.ints("window_dimensions");
  op.expect_size("C4", sizes, op.operand().rank());
  op.expect_at_least("C5", sizes, 1);
  Window window(op, "C5", sizes);
  window.read(&WindowDim::stride, "window_strides", "C6", "C7");
  return window;
}

Shape windows_in(const OpView& op, const Type& input, const Window& window) {
  Shape shape = op.shape(input);
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] = {window.positions(d, shape[d].size), window.positions(d, shape[d].bound)};
  }
  return shape;
}

}  // namespace

void expect_returns_predicate(const OpView& op, Label label, const char* what, const Body& body) {
  if (body.returned.size() == 1) {
    const Type& type = op.type(body.returned[0]);
    if (type.has_static_shape() && type.rank() == 0 && op.element(type).spelling == "i1") return;
  }
  op.fail(label, "{} returns {}; expected tensor<i1>", {what, body.returned});
}

void check_reducer(const OpView& op, Label label, const Body& body, TypeIds inputs,
                   TypeIds initial_values, Ints allowed) {
  const size_t count = inputs.size();
  op.expect_count(label, "arguments of the body", body.arguments.size(), 2 * count);
  op.expect_count(label, "values returned by the body", body.returned.size(), count);
  // Only these ops have real initial values; for the others, just the element type counts.
  const OpKind kind = op.signature.kind;
  const bool has_initial_values =
      kind == OpKind::kReduce || kind == OpKind::kReduceWindow || kind == OpKind::kSelectAndScatter;
  for (size_t i = 0; i < count; ++i) {
    const Type& total = op.type(body.returned[i]);
    const Type& initial = op.type(initial_values[i]);
    if (!total.is_shaped()) op.fail(label, "the body returns {}; expected a tensor", {total});
    for (const size_t position : {i, count + i}) {
      const Type& argument = op.type(body.arguments[position]);
      const bool is_like = &op.element(argument) == &op.element(total) ||
                           (position != i && are_floats(op.element(argument), op.element(total)));
      if (is_like && shapes_can_be_equal(argument, total)) continue;
      op.fail(label, "argument {} of the body is {}, but it returns {} for it",
              {position, argument, total});
    }
    op.expect_sizes(label, "a value returned by the body", total,
                    has_initial_values ? initial.shape : Ints());
    const Type& next = op.type(body.arguments[count + i]);
    for (const Type* source : {&initial, &op.type(inputs[i])}) {
      if (is_promotable(op, *source, total)) continue;
      op.fail(label, "the body works on {}, which {} does not promote to",
              {total, op.element(*source)});
    }
    if (next.kind == TypeKind::kUnrankedTensor) {
      op.fail(label, "argument {} of the body is {}, which has no rank", {count + i, next});
    }
    if (!is_subsequence(next.shape, allowed)) {
      op.fail(label, "argument {} of the body is {}; expected a scalar, or sizes from {}",
              {count + i, next, allowed});
    }
  }
}

void check_reduce(const OpView& op) {
  const TypeIds inputs = check_inputs(op, "C3", "C1");
  const DimSet reduced = op.expect_dims("C4", "C5", op.ints("dimensions"), op.operand().rank());
  Shape shape;
  for (size_t d = 0; d < reduced.size(); ++d) {
    if (!reduced[d]) shape.push_back(op.dim(op.operand(), d));
  }
  const Body body = op.body();
  check_reducer(op, "C6", body, inputs, op.signature.operands.subspan(inputs.size()),
                sizes_of(shape));
  for (size_t i = 0; i < inputs.size(); ++i) check_reduced(op, "C7", "C8", body, i, shape);
}

void check_reduce_window(const OpView& op) {
  const TypeIds inputs = check_inputs(op, "C1", "C2");
  Window window = read_window(op);
  window.read(&WindowDim::base_dilation, "base_dilations", "C8", "C9");
  window.read(&WindowDim::dilation, "window_dilations", "C10", "C11");
  window.read_padding("C12");
  const Body body = op.body();
  check_reducer(op, "C13", body, inputs, op.signature.operands.subspan(inputs.size()),
                op.ints("window_dimensions"));
  for (size_t i = 0; i < inputs.size(); ++i) {
    check_reduced(op, "C15", "C16", body, i, windows_in(op, op.operand(i), window));
  }
}

void check_select_and_scatter(const OpView& op) {
  const Type& element = op.element(op.operand());
  const auto is_like_operand = [&](const Type& type) {
    return &op.element(type) == &element || are_floats(op.element(type), element);
  };
  if (!is_like_operand(op.operand(1))) {
    op.expect_same_element("C1", "source", op.operand(1), element);
  }
  Window window = read_window(op);
  window.read_padding("C8");
  op.expect_sizes("C2", "source", op.operand(1), sizes_of(windows_in(op, op.operand(), window)));

  const Body select = op.body(0);
  op.expect_count("C9", "arguments of select", select.arguments.size(), 2);
  for (const TypeId id : select.arguments) {
    const Type& argument = op.type(id);
    if (argument.is_shaped() && argument.rank() == 0 && is_like_operand(argument)) continue;
    op.fail("C9", "select takes {}; expected tensor<{}>", {argument, element});
  }
  expect_returns_predicate(op, "C9", "select", select);

  const Body scatter = op.body(1);
  const TypeIds operands = op.signature.operands;
  check_reducer(op, "C10", scatter, operands.subspan(1, 1), operands.subspan(2, 1));
  check_reduced(op, "C11", "C12", scatter, 0, op.shape(op.operand()));
}

void check_map(const OpView& op) {
  if (op.num_operands() == 0) op.fail("C2", "it has no operands; expected at least one", {});
  op.expect_sizes("C1", "the result", op.result(),
                  *op.common_sizes("C1", "the inputs", op.signature.operands));
  op.expect_shape("C1", "the result", op.result(), op.operand(op.num_operands() - 1).shape);
  const NamedInts dims = op.ints("dimensions");
  op.expect_size("C3", dims, op.operand().rank());
  op.expect_dims("C3", "C3", dims, dims.size());
  op.expect_sorted("C3", dims);

  const Body body = op.body();
  op.expect_count("C4", "arguments of the body", body.arguments.size(), op.num_operands());
  for (size_t i = 0; i < op.num_operands(); ++i) {
    if (is_scalar_of(op, op.type(body.arguments[i]), op.operand(i))) continue;
    op.fail("C4", "argument {} of the body is {}; expected tensor<{}>",
            {i, op.type(body.arguments[i]), op.element(op.operand(i))});
  }
  op.expect_count("C4", "values returned by the body", body.returned.size(), 1);
  op.expect_rank("C4", "the value returned by the body", op.type(body.returned[0]), 0);
  op.expect_element("C4", "the result", op.result(), op.type(body.returned[0]));
}

void check_sort(const OpView& op) {
  if (op.num_operands() == 0) op.fail("C1", "it has no operands; expected at least one", {});
  op.expect_compatible("C2", "the results", op.signature.results, op.signature.operands);
  SmallVector<TypeId> all(op.signature.operands);
  all.append(op.signature.results);
  op.common_sizes("C3", "the inputs and results", all);
  const int64_t rank = op.operand().rank();
  const int64_t dim = op.integer("dimension", -1);
  if (dim < -rank || dim >= rank) {
    op.fail("C4", "dimension is {}; expected one in [{}, {})", {dim, -rank, rank});
  }

  const Body body = op.body();
  op.expect_count("C5", "arguments of the comparator", body.arguments.size(),
                  2 * op.num_operands());
  for (size_t i = 0; i < body.arguments.size(); ++i) {
    const Type& argument = op.type(body.arguments[i]);
    if (is_scalar_of(op, argument, op.operand(i / 2)) && !argument.encoding) continue;
    op.fail("C5", "argument {} of the comparator is {}; expected tensor<{}>",
            {i, argument, op.element(op.operand(i / 2))});
  }
  expect_returns_predicate(op, "C5", "the comparator", body);
}

}  // namespace sf::verifier
