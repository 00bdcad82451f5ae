#include "text/write/op_attributes.h"

#include <algorithm>

#include "text/syntax/format.h"

namespace sf::text {
namespace {

void add(OpAttributes& attributes, std::string_view name, Home home) {
  OpAttribute* at = std::ranges::lower_bound(attributes, name, {}, &OpAttribute::name);
  if (at != attributes.end() && at->name == name) {
    at->home = home;
    return;
  }
  const auto position = at - attributes.begin();
  attributes.push_back({name, home});
  std::rotate(attributes.begin() + position, attributes.end() - 1, attributes.end());
}

}  // namespace

void collect_attributes(const Module& module, OpId id, OpAttributes& attributes) {
  const Op& op = module.ops[id];
  attributes.clear();
  for (const NamedAttr& it : module.attributes(id)) {
    attributes.push_back({module.strings[it.name], Home::kSignature, it.value});
  }
  const auto add_if_sharded = [&](IdRange<ValueId> values, std::string_view name, Home home) {
    for (const ValueId value : values) {
      if (module.values[value].sharding) return add(attributes, name, home);
    }
  };

  if (op.rule) add(attributes, "sdy.sharding_rule", Home::kRule);
  if (op.kind == OpKind::kCall) add(attributes, "callee", Home::kCallee);
  if (op.kind == OpKind::kSdyMesh) add(attributes, "sym_name", Home::kSymbolName);
  if (op.kind == OpKind::kFunc) {
    add(attributes, "sym_name", Home::kSymbolName);
    add(attributes, "function_type", Home::kFunctionType);
    add_if_sharded(module.arguments(id), "arg_attrs", Home::kArgumentAttributes);
    add_if_sharded(op.results(), "res_attrs", Home::kResultAttributes);
  } else if (op.kind == OpKind::kManualComputation) {
    add(attributes, "in_shardings", Home::kArgumentShardings);
    add(attributes, "out_shardings", Home::kResultShardings);
  } else if (op.kind == OpKind::kNamedComputation) {
    add_if_sharded(module.arguments(id), "in_shardings", Home::kArgumentShardings);
    add_if_sharded(op.results(), "out_shardings", Home::kResultShardings);
  } else if (has_trait(op.kind, trait::kOwnSharding)) {
    add_if_sharded(op.results(), own_sharding_name(op.kind), Home::kResultSharding);
  } else {
    add_if_sharded(op.results(), "sdy.sharding", Home::kResultShardings);
  }
}

bool is_default(const Module& module, OpKind kind, const OpAttribute& attribute) {
  struct Default {
    std::string_view name;
    int64_t value;
  };
  constexpr Default kIntegers[] = {{"api_version", 1}, {"has_side_effect", 0}, {"is_stable", 1},
                                   {"largest", 1},     {"lower", 0},           {"reduction_op", 0},
                                   {"version", 0}};
  constexpr std::string_view kEmptyByDefault =
      "called_computations composite_attributes output_operand_aliases";

  if (attribute.home != Home::kSignature) return false;
  const Attr& value = module.attrs[attribute.value];
  bool matches = false;
  if (value.kind == AttrKind::kInteger) {
    matches = std::ranges::any_of(kIntegers, [&](const Default& it) {
      return it.value == value.ints[0] && it.name == attribute.name;
    });
  } else if (value.kind == AttrKind::kArray || value.kind == AttrKind::kDictionary) {
    matches =
        value.items.empty() && value.fields.empty() && has_word(kEmptyByDefault, attribute.name);
  } else if (attribute.name == "result_accuracy") {
    matches = module.find_text(value.fields, "mode") == "DEFAULT";
  }
  return matches && has_word(info(kind).attributes, attribute.name);
}

}  // namespace sf::text
