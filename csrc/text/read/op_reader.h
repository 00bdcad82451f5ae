// Reads one op into a draft by following its format. It pauses at each region, so that nesting
// needs no stack.
#pragma once

#include <cstdint>
#include <string_view>

#include "text/read/draft.h"

namespace sf::text {

class OpReader {
 public:
  OpReader(Module& module, Reader& reader, ValueScope& values)
      : module_(module), reader_(reader), in_(reader.in), values_(values) {}

  // Reads the op's name. Its results are the caller's to read.
  void begin(Draft& draft, std::string_view default_dialect);
  // Returns true at a region, and false at the op's end, before its location.
  bool resume(Draft& draft);

  void arguments(Arguments& into);  // `(%a: T, %b: U)`
  Label label();                    // `^name`

 private:
  // op_reader.cpp
  void choose_generic_format();
  void choose_pretty_format(std::string_view default_dialect);
  bool accept_prefix(const Piece& piece);
  bool at_region(const Piece& piece);
  void field(const Piece& piece);
  void operands();
  void dictionary();
  void properties(Field field);
  void argument(Arguments& into);
  void set(std::string_view name, AttrId value);

  // op_types.cpp
  bool has_results() const;  // For an op in its pretty form.
  void types(Field field);
  void short_types(Field field);
  void typed_operands(Field field);

  // op_fields.cpp
  void constant();
  void dot_dimensions();
  void float_bits();
  void slice_ranges();
  void window();
  AttrId window_padding();
  void scan_operands();
  void reduce_operands();
  void reducer_arguments();
  void loop_values();
  void function_header();
  void function_entry(FunctionSide& side);

  Module& module_;
  Reader& reader_;
  Cursor& in_;
  ValueScope& values_;
  Draft* draft_ = nullptr;
  NamedAttrList scratch_;
};

}  // namespace sf::text
