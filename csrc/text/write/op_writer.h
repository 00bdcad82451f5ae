// Writes one op by following its format. It pauses at each region, so that nesting needs no stack.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/module.h"
#include "text/write/location_aliases.h"
#include "text/write/op_attributes.h"
#include "text/write/value_names.h"
#include "text/write/writer.h"

namespace sf::text {

// The dialect whose ops go without their prefix in a region.
enum class DefaultDialect : uint8_t { kNone, kBuiltin, kFunc };

// What a `reduce` can be said to apply in place of its region, or kUnknown.
OpKind applied_op(const Module& module, OpId reduce);

// An op that is being written.
struct OpProgress {
  OpId op;
  uint32_t indent = 0;
  DefaultDialect inner_dialect = DefaultDialect::kNone;
  Format pieces;  // Those still to come.
  bool generic = false;
  OpKind applied = OpKind::kUnknown;
  uint32_t regions_begun = 0;
  OpAttributes spelled;  // By pieces of their own.
  OpAttributes others;
};

// Why `OpWriter::resume` returned.
enum class Pause : uint8_t {
  kDone,
  kRegion,         // Its entry block has a label if it has arguments.
  kGenericRegion,  // Or if it is empty.
  kBody,           // Its entry block has no label.
};

class OpWriter {
 public:
  // `locations` is null unless they are wanted.
  OpWriter(const Module& module, bool generic, const ValueNames& names, LocationAliases* locations,
           Output& out, Writer& writer)
      : module_(module),
        generic_(generic),
        names_(names),
        locations_(locations),
        out_(out),
        writer_(writer) {}

  // Writes the op's name. Its results are the caller's to write.
  void begin(OpProgress& progress, OpId op, uint32_t indent, DefaultDialect dialect);
  Pause resume(OpProgress& progress);

  // `(%a: T, %b: U)`
  void arguments(BlockId block);
  // Where the names of operands were written since `begin`.
  std::span<const Excerpt> operand_names() const { return operand_names_; }

 private:
  // op_writer.cpp
  void choose_format(OpProgress& progress, DefaultDialect dialect);
  void sort_attributes(OpProgress& progress) const;
  Pause region(const Piece& piece);
  void field(const Piece& piece);
  void text(std::string_view text);
  void operand(uint32_t index);
  void operands(uint32_t first, uint32_t end);
  void argument(BlockId block, uint32_t index);
  void location_of_argument(BlockId block, uint32_t index);
  void types(Field field);

  // op_dictionaries.cpp
  const OpAttribute* find_spelled(std::string_view name) const;
  void attribute_value(const Piece& piece, const OpAttribute& attribute);
  void entry(const OpAttribute& attribute);
  void dictionary(std::string_view open, std::string_view close, bool inherent_only);
  void shardings_of(IdRange<ValueId> values);
  bool has_attributes(ValueId value, const Attr* list, uint32_t index) const;
  void attributes_of(ValueId value, const Attr* list, uint32_t index);
  void function_header();
  void function_type();

  // op_fields.cpp
  void constant();
  void dot_dimensions();
  void slice_ranges();
  void window();
  void reduce_operands();
  void reducer_arguments();
  void loop_values();

  const Op& op() const { return module_.ops[progress_->op]; }
  const Signature& signature() const { return module_.signature(progress_->op); }

  const Module& module_;
  bool generic_;
  const ValueNames& names_;
  LocationAliases* locations_;
  Output& out_;
  Writer& writer_;
  OpProgress* progress_ = nullptr;
  SmallVector<Excerpt> operand_names_;
};

}  // namespace sf::text
