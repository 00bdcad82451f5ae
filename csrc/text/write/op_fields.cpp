// The fields that only one op has.
#include "text/write/op_writer.h"

namespace sf::text {

OpKind applied_op(const Module& module, OpId reduce) {
  const Block& block = module.blocks[module.ops[reduce].first_block];
  if (module.ops[reduce].num_operands != 2 || block.arguments.size() != 2 || !block.first_op) {
    return OpKind::kUnknown;
  }
  const Op& inner = module.ops[block.first_op];
  if (!is_commutative(inner.kind) || inner.next != block.last_op) return OpKind::kUnknown;
  const Op& last = module.ops[block.last_op];
  const Type& scalar = module.type_of(block.arguments[0]);
  const bool is_implied =
      module.operand(block.first_op, 0) == block.arguments[0] &&
      module.operand(block.first_op, 1) == block.arguments[1] && last.kind == OpKind::kReturn &&
      last.num_operands == 1 && module.operand(block.last_op, 0) == inner.first_result &&
      scalar.kind == TypeKind::kTensor && scalar.rank() == 0 && !scalar.encoding &&
      scalar.element == module.type_of(module.operand(reduce, 0)).element;
  return is_implied ? inner.kind : OpKind::kUnknown;
}

void OpWriter::constant() {
  const AttrId value = find_spelled("value")->value;
  if (module_.attrs[value].type != signature().results[0]) {
    // A quantized constant, whose value has the storage type.
    out_ << "() <{";
    writer_.entry("value", value);
    out_ << "}>";
    dictionary(" {", "}", /*inherent_only=*/false);
    out_ << " : ";
    return types(Field::kFunctionType);
  }
  dictionary(" {", "}", /*inherent_only=*/false);
  out_ << ' ';
  writer_.attribute(value);
}

void OpWriter::dot_dimensions() {
  const NamedAttrs fields = module_.find_fields(signature().attributes, "dot_dimension_numbers");
  const auto pair = [&](std::string_view prefix, std::span<const int64_t> lhs,
                        std::span<const int64_t> rhs) {
    write_integers(out_ << prefix, lhs);
    write_integers(out_ << " x ", rhs);
  };
  const std::span<const int64_t> batching = module_.find_ints(fields, "lhs_batching_dimensions");
  if (!batching.empty()) {
    pair("batching_dims = ", batching, module_.find_ints(fields, "rhs_batching_dimensions"));
    out_ << ", ";
  }
  pair("contracting_dims = ", module_.find_ints(fields, "lhs_contracting_dimensions"),
       module_.find_ints(fields, "rhs_contracting_dimensions"));
}

void OpWriter::slice_ranges() {
  const NamedAttrs attributes = signature().attributes;
  const std::span<const int64_t> starts = module_.find_ints(attributes, "start_indices");
  const std::span<const int64_t> limits = module_.find_ints(attributes, "limit_indices");
  const std::span<const int64_t> strides = module_.find_ints(attributes, "strides");
  out_ << '[';
  for (size_t dim = 0; dim < starts.size(); ++dim) {
    if (dim != 0) out_ << ", ";
    out_ << starts[dim] << ':' << limits[dim];
    if (strides[dim] != 1) out_ << ':' << strides[dim];
  }
  out_ << ']';
}

void OpWriter::window() {
  std::string_view separator;
  out_ << '{';
  for (const WindowEntry& entry : kWindowEntries) {
    const Attr* attr = module_.find(signature().attributes, entry.attribute);
    if (attr == nullptr) continue;
    out_ << std::exchange(separator, ", ") << entry.keyword << " = [";
    if (attr->kind == AttrKind::kDenseElements) {
      const auto rows = static_cast<size_t>(module_.types[attr->type].shape[0]);
      for (size_t row = 0; row < rows; ++row) {
        out_ << (row == 0 ? "[" : ", [") << module_.dense_integer(*attr, 2 * row) << ", "
             << module_.dense_integer(*attr, 2 * row + 1) << ']';
      }
    } else if (entry.keyword == "reverse") {
      out_.commas(attr->ints, [&](int64_t flag) { out_ << (flag != 0 ? "true" : "false"); });
    } else {
      out_.commas(attr->ints, [&](int64_t size) { out_ << size; });
    }
    out_ << ']';
  }
  out_ << '}';
}

void OpWriter::reduce_operands() {
  const uint32_t inputs = op().num_operands / 2;
  for (uint32_t input = 0; input < inputs; ++input) {
    out_ << (input == 0 ? "(" : ", (");
    operand(input);
    out_ << " init: ";
    operand(inputs + input);
    out_ << ')';
  }
  if (progress_->applied != OpKind::kUnknown) out_ << " applies " << info(progress_->applied).name;
}

void OpWriter::reducer_arguments() {
  const BlockId block = op().first_block;
  const uint32_t inputs = op().num_operands / 2;
  text("\n reducer");
  for (uint32_t input = 0; input < inputs; ++input) {
    for (const uint32_t index : {input, inputs + input}) {
      out_ << (index == input ? "(" : ", ");
      argument(block, index);
      location_of_argument(block, index);
    }
    out_ << ") ";
  }
  out_ << ' ';
}

void OpWriter::loop_values() {
  const IdRange<ValueId> carried = module_.arguments(progress_->op);
  out_ << '(';
  out_.commas(carried, [&](ValueId value) {
    names_.write(out_, value);
    out_ << " = ";
    operand(carried.position_of(value));
  });
  out_ << ')';
  if (!carried.empty()) write_types(out_ << " : ", module_, signature().operands);
}

}  // namespace sf::text
