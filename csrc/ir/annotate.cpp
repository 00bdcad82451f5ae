#include "ir/annotate.h"

#include "support/flat_map.h"

namespace sf {
namespace {

// Rewrites `arg_attrs` or `res_attrs`, which has a dictionary for each of `values`, or is absent.
void annotate_function(Module& module, OpId function, std::string_view list_name,
                       IdRange<ValueId> values, std::string_view name,
                       const Store<ValueId, AttrId>& wanted) {
  const Attr* old = module.find(module.attributes(function), list_name);
  FlatVector<AttrId> dictionaries(values.size(), module.dictionary_attr({}));
  if (old != nullptr && old->items.size() == values.size()) dictionaries.assign(old->items);
  bool changed = false;
  for (const ValueId value : values) {
    if (!wanted[value]) continue;
    AttrId& dictionary = dictionaries[values.position_of(value)];
    NamedAttrList fields(module.attrs[dictionary].fields);
    module.set(fields, name, wanted[value]);
    dictionary = module.dictionary_attr(fields);
    changed = true;
  }
  if (!changed) return;
  module.set_signature(function, module.with_attribute(module.ops[function].signature, list_name,
                                                       module.array_attr(dictionaries)));
}

}  // namespace

void annotate(Module& module, std::string_view name, std::span<const Annotation<OpId>> ops) {
  for (const auto& [op, value] : ops) {
    if (module.ops[op].kind == OpKind::kErased) continue;
    module.set_signature(op, module.with_attribute(module.ops[op].signature, name, value));
  }
}

void annotate(Module& module, std::string_view name, std::span<const Annotation<ValueId>> values) {
  Store<ValueId, AttrId> wanted(module.values.size());
  FlatMap<OpId, bool> functions;
  for (const auto& [place, value] : values) {
    const OpId owner = module.values[place].owner;
    if (!owner || module.ops[owner].kind != OpKind::kFunc) continue;
    wanted[place] = value;
    functions[owner] = true;
  }
  for (const auto& entry : functions) {
    const OpId function = entry.key;
    annotate_function(module, function, "arg_attrs", module.arguments(function), name, wanted);
    annotate_function(module, function, "res_attrs", module.ops[function].results(), name, wanted);
  }
}

}  // namespace sf
