// One op as its check sees it, with the steps that many checks share.
#pragma once

#include <optional>

#include "verify/message.h"

namespace sf::verifier {

using IntList = SmallVector<int64_t>;

// One dimension: its size, and if that is dynamic perhaps a bound on it.
struct Dim {
  int64_t size = kDynamic;
  int64_t bound = kDynamic;

  int64_t most() const { return size != kDynamic ? size : bound; }
  int64_t& most() { return size != kDynamic ? size : bound; }
};
using Shape = SmallVector<Dim>;

// Which dimensions of a tensor the lists seen so far have named.
using DimSet = SmallVector<bool, 16>;

constexpr bool can_be_equal(int64_t a, int64_t b) {
  return a == b || a == kDynamic || b == kDynamic;
}
bool can_match(Dim a, Dim b);
// What two dimensions that can match say together.
Dim tighter(Dim a, Dim b);
IntList sizes_of(const Shape& shape);
// Bounds are not looked at, and an unranked tensor fits all.
bool shapes_can_be_equal(const Type& a, const Type& b);

inline bool is_per_axis(const Type& element) {
  return element.quantization != nullptr && element.quantization->dimension >= 0;
}

// A list of integers with the name that messages give it.
struct NamedInts : Ints {
  const char* name;

  // For a list that is known to hold dimensions.
  size_t dim(size_t position) const { return static_cast<size_t>((*this)[position]); }
};

// The types that the one block of a region takes and returns.
struct Body {
  SmallVector<TypeId> arguments;
  TypeIds returned;
};

class OpView {
 public:
  OpView(const Module& in, OpId op) : module(in), id(op), signature(in.signature(op)) {}

  const Module& module;
  const OpId id;
  const Signature& signature;

  // Types are interned, so two are equal exactly when they are the same object.
  size_t num_operands() const { return signature.operands.size(); }
  size_t num_results() const { return signature.results.size(); }
  const Type& type(TypeId type_id) const { return module.types[type_id]; }
  const Type& operand(size_t index = 0) const { return type(signature.operands[index]); }
  const Type& result(size_t index = 0) const { return type(signature.results[index]); }
  // Of a tensor; any other type is its own element.
  const Type& element(const Type& of) const { return of.is_shaped() ? type(of.element) : of; }
  uint32_t bit_width(const Type& element_type) const;
  Dim dim(const Type& of, size_t index) const;
  Shape shape(const Type& of) const;
  Body body(BlockId block) const;
  Body body(uint32_t region = 0) const { return body(module.region_block(id, region)); }

  const Attr* attribute(const char* name) const;
  int64_t integer(const char* name, int64_t fallback = 0) const;
  std::string_view text(const char* name) const;
  NamedInts ints(const char* name) const { return ints(signature.attributes, name); }
  NamedInts ints(NamedAttrs fields, const char* name) const;
  // Null unless the operand is the result of a dense constant.
  const Attr* constant_value(uint32_t operand_index) const;
  // The elements of an operand that is a constant. The caller has checked that they are few.
  std::optional<IntList> constant(uint32_t operand_index) const;

  [[noreturn]] void fail(Label label, const char* pattern, Parts parts) const;
  [[noreturn]] void fail(const char* pattern, Parts parts = {}) const;

  // Arithmetic on sizes, which fails where it would overflow.
  int64_t add(int64_t a, int64_t b) const;
  int64_t multiply(int64_t a, int64_t b) const;
  int64_t product(Ints sizes) const;

  // Lists of integers.
  void expect_count(Label label, const char* what, size_t found, size_t expected) const {
    if (found != expected) fail(label, "found {} {}; expected {}", {found, what, expected});
  }
  void expect_size(Label label, NamedInts list, size_t expected) const;
  void expect_at_least(Label label, NamedInts list, int64_t least) const;
  void expect_sorted(Label label, NamedInts list) const;
  size_t expect_dim(Label label, const char* name, int64_t value, size_t rank) const;
  size_t expect_dim(Label label, const char* name, size_t rank) const {
    return expect_dim(label, name, integer(name), rank);
  }
  // Each is a dimension that `named` has room for and does not hold yet; adds them to it.
  void expect_new_dims(Label in_range, Label unique, NamedInts list, DimSet& named) const;
  DimSet expect_dims(Label in_range, Label unique, NamedInts list, size_t rank) const;

  // Types. As in MLIR, they are compatible if they can be equal once dynamic sizes are known,
  // whatever the scales and zero points of quantized elements.
  bool elements_compatible(const Type& a, const Type& b) const;
  bool compatible(const Type& a, const Type& b) const;
  void expect_element(Label label, const char* what, const Type& found, const Type& like) const;
  void expect_same_element(Label label, const char* what, const Type& found,
                           const Type& like) const;
  void expect_compatible(Label label, const char* what, const Type& found, const Type& like) const;
  void expect_compatible(Label label, const char* what, TypeIds found, TypeIds like) const;
  void expect_rank(Label label, const char* what, const Type& found, size_t rank) const;
  void expect_shape(Label label, const char* what, const Type& found, const Shape& expected) const;
  void expect_shape(Label label, const char* what, const Type& found, Ints expected) const;
  // For a shape that MLIR infers from several types. It keeps bounds only if the `first` has some.
  void expect_inferred_shape(Label label, const char* what, const Type& found,
                             const Shape& expected, const Type& first) const;
  // Like `expect_shape`, but bounds are not looked at.
  void expect_sizes(Label label, const char* what, const Type& found, Ints expected) const;
  // The sizes that all the ranked ones among `types` can have. Bounds are not looked at.
  std::optional<IntList> common_sizes(Label label, const char* what, TypeIds types) const;
  // Result 0 has this shape, and the elements of operand 0.
  void expect_result(Label shape_label, Label element_label, const Shape& expected) const;
};

}  // namespace sf::verifier
