#include "verify/ops/op_view.h"

#include "verify/type_sets.h"

namespace sf::verifier {
namespace {

bool is_ranked(const Type& type) { return type.kind != TypeKind::kUnrankedTensor; }

bool fits(const OpView& op, const Type& type, std::span<const Dim> shape) {
  if (!is_ranked(type)) return true;
  if (type.rank() != shape.size()) return false;
  for (size_t d = 0; d < shape.size(); ++d) {
    if (!can_match(op.dim(type, d), shape[d])) return false;
  }
  return true;
}

std::string text_of(std::span<const Dim> shape) {
  std::string text = "[";
  for (const Dim& dim : shape) {
    if (&dim != shape.data()) text += ", ";
    text += dim.size != kDynamic    ? concat(dim.size)
            : dim.bound != kDynamic ? concat("<=", dim.bound)
                                    : "?";
  }
  return text + ']';
}

}  // namespace

bool can_match(Dim a, Dim b) {
  // kDynamic is below every bound.
  return can_be_equal(a.size, b.size) && (a.bound == kDynamic || b.size <= a.bound) &&
         (b.bound == kDynamic || a.size <= b.bound);
}

Dim tighter(Dim a, Dim b) {
  if (a.size != kDynamic || b.most() == kDynamic) return a;
  return b.size != kDynamic || a.bound == kDynamic || b.bound < a.bound ? b : a;
}

IntList sizes_of(const Shape& shape) {
  IntList sizes;
  for (const Dim& dim : shape) sizes.push_back(dim.size);
  return sizes;
}

bool shapes_can_be_equal(const Type& a, const Type& b) {
  if (!a.is_shaped() || !b.is_shaped()) return a.is_shaped() == b.is_shaped();
  if (!is_ranked(a) || !is_ranked(b)) return true;
  return std::ranges::equal(a.shape, b.shape,
                            [](int64_t x, int64_t y) { return can_be_equal(x, y); });
}

uint32_t OpView::bit_width(const Type& element_type) const {
  const bool is_complex = element_type.kind == TypeKind::kComplex;
  return is_complex ? 2 * type(element_type.element).width : element_type.width;
}

Dim OpView::dim(const Type& of, size_t index) const {
  if (!of.encoding) return {of.shape[index]};
  const Ints bounds = bounds_of(module, of);
  return {of.shape[index], bounds.empty() ? kDynamic : bounds[index]};
}

Shape OpView::shape(const Type& of) const {
  Shape dims;
  for (size_t d = 0; d < of.rank(); ++d) dims.push_back(dim(of, d));
  return dims;
}

Body OpView::body(BlockId block) const {
  Body found{.returned = module.signature(module.blocks[block].last_op).operands};
  for (const ValueId argument : module.blocks[block].arguments) {
    found.arguments.push_back(module.values[argument].type);
  }
  return found;
}

const Attr* OpView::attribute(const char* name) const {
  return module.find(signature.attributes, name);
}

int64_t OpView::integer(const char* name, int64_t fallback) const {
  return module.find_integer(signature.attributes, name, fallback);
}

std::string_view OpView::text(const char* name) const {
  return module.find_text(signature.attributes, name);
}

NamedInts OpView::ints(NamedAttrs fields, const char* name) const {
  return {module.find_ints(fields, name), name};
}

const Attr* OpView::constant_value(uint32_t operand_index) const {
  const OpId producer = module.defining_op(module.operand(id, operand_index));
  if (!producer) return nullptr;
  const OpKind kind = module.ops[producer].kind;
  if (!has_trait(kind, trait::kConstant) || kind == OpKind::kSdyConstant) return nullptr;
  // The walk may not have reached the producer, so its attribute may be anything.
  const Attr* value = module.find(module.attributes(producer), "value");
  const bool is_dense = value != nullptr && value->kind == AttrKind::kDenseElements;
  return is_dense && value->type == signature.operands[operand_index] ? value : nullptr;
}

std::optional<IntList> OpView::constant(uint32_t operand_index) const {
  const Attr* value = constant_value(operand_index);
  if (value == nullptr) return std::nullopt;
  IntList elements(static_cast<size_t>(product(operand(operand_index).shape)));
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = module.dense_integer(*value, i);
  return elements;
}

void OpView::fail(Label label, const char* pattern, Parts parts) const {
  verifier::fail(module, id, label, pattern, parts);
}

void OpView::fail(const char* pattern, Parts parts) const { fail(kUnlabelled, pattern, parts); }

int64_t OpView::add(int64_t a, int64_t b) const {
  if (b > 0 ? a > INT64_MAX - b : a <= INT64_MIN - b) {
    fail("the size {} + {} overflows 64 bits", {concat(a), concat(b)});
  }
  return a + b;
}

int64_t OpView::multiply(int64_t a, int64_t b) const {
  assert(b >= 0);
  const bool are_small = ((a | b) >> 31) == 0;  // This spares most products a division.
  if (!are_small && b != 0 && (a > INT64_MAX / b || a < -INT64_MAX / b)) {
    fail("the size {} * {} overflows 64 bits", {concat(a), b});
  }
  return a * b;
}

int64_t OpView::product(Ints sizes) const {
  if (std::ranges::count(sizes, 0) != 0) return 0;
  int64_t total = 1;
  for (const int64_t size : sizes) total = multiply(total, size);
  return total;
}

void OpView::expect_size(Label label, NamedInts list, size_t expected) const {
  if (list.size() == expected) return;
  fail(label, "{} {} has {} entries; expected {}", {list.name, Ints(list), list.size(), expected});
}

void OpView::expect_at_least(Label label, NamedInts list, int64_t least) const {
  for (const int64_t value : list) {
    if (value < least) {
      fail(label, "{} is {}; expected at least {} in each", {list.name, Ints(list), least});
    }
  }
}

void OpView::expect_sorted(Label label, NamedInts list) const {
  if (!std::ranges::is_sorted(list)) fail(label, "{} {} must ascend", {list.name, Ints(list)});
}

size_t OpView::expect_dim(Label label, const char* name, int64_t value, size_t rank) const {
  if (value < 0 || static_cast<uint64_t>(value) >= rank) {
    fail(label, "{} names dimension {}; expected one in [0, {})", {name, value, rank});
  }
  return static_cast<size_t>(value);
}

void OpView::expect_new_dims(Label in_range, Label unique, NamedInts list, DimSet& named) const {
  for (const int64_t value : list) {
    if (std::exchange(named[expect_dim(in_range, list.name, value, named.size())], true)) {
      fail(unique, "{} {} names dimension {}, which is already taken",
           {list.name, Ints(list), value});
    }
  }
}

DimSet OpView::expect_dims(Label in_range, Label unique, NamedInts list, size_t rank) const {
  DimSet named(rank);
  expect_new_dims(in_range, unique, list, named);
  return named;
}

bool OpView::elements_compatible(const Type& a, const Type& b) const {
  const Type& x = element(a);
  const Type& y = element(b);
  if (&x == &y) return true;
  if (x.quantization == nullptr || y.quantization == nullptr) return false;
  const Quantization& p = *x.quantization;
  const Quantization& q = *y.quantization;
  return x.element == y.element && p.storage_min == q.storage_min &&
         p.storage_max == q.storage_max && p.expressed == q.expressed &&
         is_per_axis(x) == is_per_axis(y);
}

bool OpView::compatible(const Type& a, const Type& b) const {
  if (&a == &b) return true;
  struct Pair {
    const Type* x;
    const Type* y;
  };
  SmallVector<Pair> pending = {{&a, &b}};
  while (!pending.empty()) {
    const auto [x, y] = pending.pop_back();
    if (x->kind == TypeKind::kTuple && y->kind == TypeKind::kTuple) {
      if (x->members.size() != y->members.size()) return false;
      for (size_t i = 0; i < x->members.size(); ++i) {
        pending.push_back({&type(x->members[i]), &type(y->members[i])});
      }
    } else if (x->is_shaped() && y->is_shaped()) {
      if (!elements_compatible(*x, *y) || (is_ranked(*y) && !fits(*this, *x, shape(*y)))) {
        return false;
      }
    } else if (x != y) {
      return false;
    }
  }
  return true;
}

void OpView::expect_element(Label label, const char* what, const Type& found,
                            const Type& like) const {
  if (!elements_compatible(found, like)) expect_same_element(label, what, found, like);
}

void OpView::expect_same_element(Label label, const char* what, const Type& found,
                                 const Type& like) const {
  if (&element(found) == &element(like)) return;
  fail(label, "{} is {}; expected elements of {}", {what, found, element(like)});
}

void OpView::expect_compatible(Label label, const char* what, const Type& found,
                               const Type& like) const {
  if (!compatible(found, like)) fail(label, "{} is {}; expected {}", {what, found, like});
}

void OpView::expect_compatible(Label label, const char* what, TypeIds found, TypeIds like) const {
  if (found.size() != like.size()) fail(label, "{} are {}; expected {}", {what, found, like});
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i] == like[i] || compatible(type(found[i]), type(like[i]))) continue;
    fail(label, "{} have {} at position {}; expected {}", {what, type(found[i]), i, type(like[i])});
  }
}

void OpView::expect_rank(Label label, const char* what, const Type& found, size_t rank) const {
  if (found.is_shaped() && is_ranked(found) && found.rank() == rank) return;
  fail(label, "{} is {}; expected a tensor of rank {}", {what, found, rank});
}

void OpView::expect_shape(Label label, const char* what, const Type& found,
                          const Shape& expected) const {
  if (fits(*this, found, expected)) return;
  fail(label, "{} is {}; expected the shape {}", {what, found, text_of(expected)});
}

void OpView::expect_shape(Label label, const char* what, const Type& found, Ints expected) const {
  Shape dims;
  for (const int64_t size : expected) dims.push_back({size});
  expect_shape(label, what, found, dims);
}

void OpView::expect_inferred_shape(Label label, const char* what, const Type& found,
                                   const Shape& expected, const Type& first) const {
  if (first.encoding) return expect_shape(label, what, found, expected);
  expect_shape(label, what, found, sizes_of(expected));
}

void OpView::expect_sizes(Label label, const char* what, const Type& found, Ints expected) const {
  if (shapes_can_be_equal(found, {.kind = TypeKind::kTensor, .shape = expected})) return;
  fail(label, "{} is {}; expected the shape {}", {what, found, expected});
}

std::optional<IntList> OpView::common_sizes(Label label, const char* what, TypeIds types) const {
  std::optional<IntList> common;
  for (const TypeId type_id : types) {
    const Type& next = type(type_id);
    if (!is_ranked(next)) continue;
    if (!common) common.emplace(next.shape);
    if (!std::ranges::equal(next.shape, *common, can_be_equal)) {
      fail(label, "{} are {}; expected one shape", {what, types});
    }
    for (size_t d = 0; d < next.rank(); ++d) (*common)[d] = std::max((*common)[d], next.shape[d]);
  }
  return common;
}

void OpView::expect_result(Label shape_label, Label element_label, const Shape& expected) const {
  expect_shape(shape_label, "the result", result(), expected);
  expect_same_element(element_label, "the result", result(), operand());
}

}  // namespace sf::verifier
