// The fields that only one op has.
#include <algorithm>
#include <charconv>

#include "text/read/op_builder.h"
#include "text/read/op_reader.h"

namespace sf::text {

void OpReader::constant() {
  Draft& draft = *draft_;
  if ((draft.kind == OpKind::kConstant || draft.kind == OpKind::kSdyConstant) &&
      in_.peek() == '(') {
    // A quantized constant has the rest of the generic form.
    draft.pieces = format_of(Syntax::kGeneric);
    return;
  }
  dictionary();
  const Offset offset = in_.offset();
  const AttrId id = reader_.attribute();
  const Attr& value = module_.attrs[id];
  const bool has_elements = value.type && module_.types[value.type].is_shaped() &&
                            value.kind != AttrKind::kType && value.kind != AttrKind::kString;
  const bool is_number = value.kind == AttrKind::kInteger || value.kind == AttrKind::kFloat ||
                         (value.kind == AttrKind::kOther && value.type);
  if (!has_elements && !(is_number && draft.kind == OpKind::kArithConstant)) {
    throw Error(offset, "expected elements and their type, as dense<1.0> : tensor<f32>");
  }
  if (module_.find_id(draft.dictionary, "value")) {
    throw Error(offset, "the attribute 'value' is given twice");
  }
  set("value", id);
  // In a check, it is the type of the operand.
  (has_results() ? draft.result_types : draft.operand_types).push_back(value.type);
}

void OpReader::dot_dimensions() {
  NamedAttrList fields;
  const auto dimensions = [&](std::string_view name) {
    IntegerList list;
    reader_.integers(list);
    fields.push_back({module_.strings.intern(name), reader_.array_of(list, reader_.i64_type())});
  };
  if (in_.accept("batching_dims")) {
    in_.expect('=');
    dimensions("lhs_batching_dimensions");
    in_.expect("x");
    dimensions("rhs_batching_dimensions");
    in_.expect(',');
  }
  in_.expect("contracting_dims =");
  dimensions("lhs_contracting_dimensions");
  in_.expect("x");
  dimensions("rhs_contracting_dimensions");
  set("dot_dimension_numbers", reader_.struct_attr("stablehlo.dot", fields));
}

void OpReader::float_bits() {
  const std::string_view word = in_.peek_word();
  const char* at = word.data();
  const char* end = at + word.size();
  const auto fail = [&] { in_.fail_expected("the bits of exponent and mantissa, as e5m10"); };
  for (const std::string_view name : {"exponent_bits", "mantissa_bits"}) {
    if (at == end || *at != name[0]) fail();
    int32_t bits = 0;
    const std::from_chars_result read = std::from_chars(at + 1, end, bits);
    if (read.ec != std::errc()) fail();
    at = read.ptr;
    set(name, reader_.integer_attr(bits, reader_.i32_type()));
  }
  if (at != end) fail();
  in_.advance(word.size());
}

void OpReader::slice_ranges() {
  IntegerList starts;
  IntegerList limits;
  IntegerList strides;
  in_.list('[', ']', [&] {
    starts.push_back(in_.integer());
    in_.expect(':');
    limits.push_back(in_.integer());
    strides.push_back(in_.accept(':') ? in_.integer() : 1);
  });
  set("limit_indices", reader_.array_of(limits, reader_.i64_type()));
  set("start_indices", reader_.array_of(starts, reader_.i64_type()));
  set("strides", reader_.array_of(strides, reader_.i64_type()));
}

void OpReader::window() {
  in_.expect('{');
  while (in_.peek() != '}') {
    const WindowEntry* entry =
        std::ranges::find(kWindowEntries, in_.peek_word(), &WindowEntry::keyword);
    if (entry == std::end(kWindowEntries) || module_.find_id(draft_->spelled, entry->attribute)) {
      in_.fail_expected("stride, pad, lhs_dilate, rhs_dilate or reverse, each at most once");
    }
    in_.advance(entry->keyword.size());
    in_.expect('=');
    if (entry->keyword == "pad") {
      set(entry->attribute, window_padding());
    } else {
      IntegerList values;
      reader_.integers(values);
      const bool are_flags = entry->keyword == "reverse";
      if (are_flags) {
        for (int64_t& flag : values) flag = flag != 0 ? 1 : 0;
      }
      set(entry->attribute,
          reader_.array_of(values, are_flags ? reader_.bool_type() : reader_.i64_type()));
    }
    if (!in_.accept(',')) break;
  }
  in_.expect('}');
}

AttrId OpReader::window_padding() {
  IntegerList values;
  in_.list('[', ']', [&] {
    in_.expect('[');
    values.push_back(in_.integer());
    in_.expect(',');
    values.push_back(in_.integer());
    in_.expect(']');
  });
  const int64_t shape[] = {values.size() / 2, 2};
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.span().size_bytes());
  return reader_.dense_attr(reader_.tensor_type(shape, reader_.i64_type()), bytes);
}

void OpReader::scan_operands() {
  in_.expect('(');
  operands();
  const uint32_t inputs = draft_->operands.size();
  in_.expect(") inits (");
  operands();
  in_.expect(')');
  draft_->num_inits = draft_->operands.size() - inputs;
}

void OpReader::reduce_operands() {
  Draft& draft = *draft_;
  draft.offset = in_.offset();  // Where MLIR says that this op is.
  SmallVector<Mention> inits;
  while (in_.accept('(') || (!inits.empty() && in_.accept(", ("))) {
    draft.operands.push_back(values_.read_mention());
    in_.expect("init:");
    inits.push_back(values_.read_mention());
    in_.expect(')');
  }
  draft.operands.append(inits);
  if (!in_.accept("applies")) return;
  draft.applied = find_op_kind(in_.peek_word());
  if (!is_commutative(draft.applied)) {
    in_.fail_expected(
        "a commutative op: stablehlo.add, multiply, maximum, minimum, and, or or xor");
  }
  in_.word("");
}

// Each pair names an input's two arguments, but the block has all the first ones first.
void OpReader::reducer_arguments() {
  Arguments seconds;
  in_.expect("reducer");
  while (in_.accept('(')) {
    argument(draft_->arguments);
    in_.expect(',');
    argument(seconds);
    in_.expect(')');
  }
  for (uint32_t i = 0; i < seconds.names.size(); ++i) {
    draft_->arguments.add(seconds.names[i], seconds.types[i], seconds.locations[i]);
  }
}

void OpReader::loop_values() {
  Draft& draft = *draft_;
  in_.list('(', ')', [&] {
    reader_.heartbeat.tick();
    draft.arguments.add(values_.read_definition(), {}, {});
    in_.expect('=');
    draft.operands.push_back(values_.read_mention());
  });
  if (draft.operands.empty()) return;
  in_.expect(':');
  reader_.types(draft.operand_types);
  check_operand_count(draft);
  draft.result_types = draft.arguments.types = draft.operand_types;
}

void OpReader::function_header() {
  Draft& draft = *draft_;
  const std::string_view visibility = in_.peek_word();
  if (has_word("public private nested", visibility)) {
    in_.advance(visibility.size());
    set("sym_visibility", module_.string_attr(visibility));
  }
  set("sym_name", module_.string_attr(in_.symbol()));

  bool named = false;
  in_.list('(', ')', [&] {
    if (draft.inputs.types.empty()) named = in_.peek() == '%';
    const Definition name = named ? values_.read_definition() : Definition();
    if (named) in_.expect(':');
    function_entry(draft.inputs);
    const LocId location = reader_.optional_location();
    if (named) draft.arguments.add(name, draft.inputs.types.back(), location);
  });
  if (!in_.accept("->")) return;
  if (in_.peek() == '(') return in_.list('(', ')', [&] { function_entry(draft.outputs); });
  scratch_.clear();
  add_function_entry(module_, draft.outputs, reader_.type(), scratch_, draft.offset);
}

void OpReader::function_entry(FunctionSide& side) {
  reader_.heartbeat.tick();
  const TypeId type = reader_.type();
  const Offset offset = in_.offset();
  scratch_.clear();
  if (in_.peek() == '{') reader_.dictionary(scratch_);
  add_function_entry(module_, side, type, scratch_, offset);
}

}  // namespace sf::text
