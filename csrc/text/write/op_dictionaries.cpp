// The attributes of an op, and of a function's arguments and results.
#include <algorithm>

#include "text/write/op_writer.h"

namespace sf::text {
namespace {

constexpr std::string_view kShardingName = "sdy.sharding";

NamedAttrs fields_at(const Tables& tables, const Attr* list, uint32_t index) {
  return list != nullptr ? tables.attrs[list->items[index]].fields : NamedAttrs();
}

}  // namespace

const OpAttribute* OpWriter::find_spelled(std::string_view name) const {
  const OpAttribute* found = std::ranges::find(progress_->spelled, name, &OpAttribute::name);
  return found == progress_->spelled.end() ? nullptr : found;
}

void OpWriter::attribute_value(const Piece& piece, const OpAttribute& attribute) {
  if (attribute.home == Home::kSignature) {
    writer_.value(piece, attribute.value);
  } else if (attribute.home == Home::kResultSharding) {
    writer_.sharding(module_.values[op().first_result].sharding);
  } else if (attribute.home == Home::kResultShardings) {
    shardings_of(op().results());
  } else if (attribute.home == Home::kArgumentShardings) {
    shardings_of(module_.arguments(progress_->op));
  } else {
    write_symbol(out_, module_.strings[op().symbol]);
  }
}

void OpWriter::entry(const OpAttribute& attribute) {
  if (attribute.home == Home::kSignature) return writer_.entry(attribute.name, attribute.value);
  out_ << attribute.name << " = ";
  switch (attribute.home) {
    case Home::kSignature:
    case Home::kCallee:
      return attribute_value({}, attribute);
    case Home::kSymbolName:
      return write_string(out_, module_.strings[op().symbol]);
    case Home::kRule:
      out_ << "#sdy.op_sharding_rule<";
      writer_.rule(op().rule);
      out_ << '>';
      return;
    case Home::kResultSharding:
      out_ << "#sdy.sharding";
      return attribute_value({}, attribute);
    case Home::kResultShardings:
    case Home::kArgumentShardings:
      out_ << "#sdy.sharding_per_value<";
      attribute_value({}, attribute);
      out_ << '>';
      return;
    case Home::kFunctionType:
      return function_type();
    case Home::kArgumentAttributes:
    case Home::kResultAttributes: {
      const IdRange<ValueId> values = attribute.home == Home::kResultAttributes
                                          ? op().results()
                                          : module_.arguments(progress_->op);
      const Attr* list = attribute.value ? &module_.attrs[attribute.value] : nullptr;
      out_ << '[';
      out_.commas(values, [&](ValueId it) { attributes_of(it, list, values.position_of(it)); });
      out_ << ']';
      return;
    }
  }
}

// What it writes is taken from the list, and so is left out of a later dictionary.
void OpWriter::dictionary(std::string_view open, std::string_view close, bool inherent_only) {
  OpAttributes& attributes = progress_->others;
  uint32_t kept = 0;
  bool any = false;
  for (const OpAttribute& attribute : attributes) {
    if (inherent_only && !has_word(info(op().kind).attributes, attribute.name)) {
      attributes[kept++] = attribute;
      continue;
    }
    out_ << (std::exchange(any, true) ? ", " : open);
    entry(attribute);
  }
  if (any) out_ << close;
  attributes.resize(kept);
}

void OpWriter::shardings_of(IdRange<ValueId> values) {
  out_ << '[';
  out_.commas(values, [&](ValueId value) { writer_.sharding(module_.values[value].sharding); });
  out_ << ']';
}

bool OpWriter::has_attributes(ValueId value, const Attr* list, uint32_t index) const {
  return module_.values[value].sharding || !fields_at(module_, list, index).empty();
}

void OpWriter::attributes_of(ValueId value, const Attr* list, uint32_t index) {
  ShardingId sharding = module_.values[value].sharding;
  std::string_view separator;
  const auto write_sharding = [&] {
    out_ << std::exchange(separator, ", ") << "sdy.sharding = #sdy.sharding";
    writer_.sharding(std::exchange(sharding, {}));
  };
  out_ << '{';
  for (const NamedAttr& field : fields_at(module_, list, index)) {
    const std::string_view name = module_.strings[field.name];
    if (sharding && name > kShardingName) write_sharding();
    out_ << std::exchange(separator, ", ");
    writer_.entry(name, field.value);
  }
  if (sharding) write_sharding();
  out_ << '}';
}

void OpWriter::function_type() {
  SmallVector<TypeId> inputs;
  for (const ValueId it : module_.arguments(progress_->op)) {
    inputs.push_back(module_.values[it].type);
  }
  write_function_type(out_, module_, inputs, signature().results);
}

void OpWriter::function_header() {
  const NamedAttrs attributes = signature().attributes;
  const std::string_view visibility = module_.find_text(attributes, "sym_visibility");
  if (!visibility.empty()) out_ << visibility << ' ';
  write_symbol(out_, module_.strings[op().symbol]);

  const auto attributes_if_any = [&](ValueId value, const Attr* list, uint32_t index) {
    if (!has_attributes(value, list, index)) return;
    out_ << ' ';
    attributes_of(value, list, index);
  };
  const bool has_body = module_.has_body(progress_->op);
  const IdRange<ValueId> inputs = module_.arguments(progress_->op);
  const Attr* list = module_.find(attributes, "arg_attrs");
  out_ << '(';
  out_.commas(inputs, [&](ValueId value) {
    const uint32_t index = inputs.position_of(value);
    if (has_body) {
      argument(op().first_block, index);
    } else {
      out_ << module_.type_of(value).spelling;
    }
    attributes_if_any(value, list, index);
    if (has_body) location_of_argument(op().first_block, index);
  });
  out_ << ')';

  const IdRange<ValueId> results = op().results();
  if (results.empty()) return;
  list = module_.find(attributes, "res_attrs");
  const bool bare = results.size() == 1 && !has_attributes(results[0], list, 0) &&
                    module_.type_of(results[0]).kind != TypeKind::kFunction;
  out_ << (bare ? " -> " : " -> (");
  out_.commas(results, [&](ValueId value) {
    out_ << module_.type_of(value).spelling;
    attributes_if_any(value, list, results.position_of(value));
  });
  if (!bare) out_ << ')';
}

}  // namespace sf::text
