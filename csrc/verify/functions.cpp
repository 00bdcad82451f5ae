#include "verify/functions.h"

namespace sf::verifier {
namespace {

bool has_dialect(std::string_view name) { return name.find('.') != std::string_view::npos; }

void check_value_attributes(const OpView& op, const char* name, const char* role, size_t count) {
  const Attr* list = op.attribute(name);
  if (list == nullptr) return;
  if (list->items.size() != count) {
    op.fail("{} has {} entries for {} {}s", {name, list->items.size(), count, role});
  }
  for (size_t i = 0; i < count; ++i) {
    for (const NamedAttr& entry : op.module.attrs[list->items[i]].fields) {
      const std::string_view key = op.module.strings[entry.name];
      if (!has_dialect(key)) {
        op.fail("{} {} has the attribute {}; expected a name with a dialect, as \"jax.name\"",
                {role, i, entry.name});
      }
      // A real sharding is on the value.
      if (key == "sdy.sharding") {
        op.fail("sdy.sharding of {} {} must be a #sdy.sharding", {role, i});
      }
    }
  }
}

// `op` has the types `found` where the function has `values`.
void check_types(const OpView& op, Label label, const char* role, TypeIds found, OpId function,
                 IdRange<ValueId> values, const char* verb) {
  const Module& module = op.module;
  const StringId symbol = module.ops[function].symbol;
  const Part name = symbol ? Part::symbol(symbol) : Part("the function");
  if (found.size() != values.size()) {
    op.fail(label, "it has {} {}s, but {} {} {}", {found.size(), role, name, verb, values.size()});
  }
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (found[i] == module.values[values[i]].type) continue;
    op.fail(label, "{} {} is {}, but {} {} {}",
            {role, i, module.types[found[i]], name, verb, module.type_of(values[i])});
  }
}

}  // namespace

void check_symbol(const OpView& op) {
  const Module& module = op.module;
  const OpKind kind = op.signature.kind;
  if (kind == OpKind::kModule) {
    for (const NamedAttr& entry : op.signature.attributes) {
      const std::string_view key = module.strings[entry.name];
      if (has_dialect(key) || key == "sym_name" || key == "sym_visibility") continue;
      op.fail("it has the attribute {}; expected a name with a dialect, as \"jax.name\"",
              {entry.name});
    }
    if (op.attribute("sym_name") == nullptr) return;
  } else if (!module.ops[op.id].symbol) {
    op.fail("the attribute sym_name is missing, or is not a string");
  }

  if (const OpId parent = module.parent_op(op.id)) {
    const OpKind outer = module.ops[parent].kind;
    if (outer != OpKind::kModule && (outer != OpKind::kUnknown || kind == OpKind::kSdyMesh)) {
      op.fail("it stands in {}; a symbol belongs directly in a module", {module.name_of(parent)});
    }
  }
  const Attr* given = op.attribute("sym_visibility");
  const std::string_view visibility = given != nullptr ? given->text : "public";
  if (visibility != "public" && visibility != "private" && visibility != "nested") {
    op.fail("sym_visibility is {}; expected public, private or nested", {quote(visibility)});
  }
  if (kind != OpKind::kFunc) return;
  if (visibility == "public" && !module.has_body(op.id)) {
    op.fail("{} has no body, so it must be private", {Part::symbol(module.ops[op.id].symbol)});
  }
  check_value_attributes(op, "arg_attrs", "argument", module.arguments(op.id).size());
  check_value_attributes(op, "res_attrs", "result", op.num_results());
}

void check_function_return(const OpView& op) {
  const OpId function = op.module.parent_op(op.id);
  if (op.module.ops[function].kind != OpKind::kFunc) {
    op.fail("it stands in {}; it can only end a func.func", {op.module.name_of(function)});
  }
  check_types(op, kUnlabelled, "operand", op.signature.operands, function,
              op.module.ops[function].results(), "returns");
}

bool check_mesh_of_groups(const OpView& op, const SymbolTables& symbols, OpId table) {
  const Module& module = op.module;
  bool found = false;
  for (const NamedAttr& entry : op.signature.attributes) {
    const Attr& groups = module.attrs[entry.value];
    // No other struct has a field of this name.
    const Attr* mesh =
        groups.kind == AttrKind::kStruct ? module.find(groups.fields, "mesh") : nullptr;
    if (mesh == nullptr || mesh->kind != AttrKind::kSymbol) continue;
    found = true;
    if (symbols.find(table, mesh->name)) continue;
    op.fail("the replica groups name the mesh {}, which the module does not define",
            {Part::symbol(mesh->name)});
  }
  return found;
}

void check_call(const OpView& op, const SymbolTables& symbols, OpId table) {
  const Module& module = op.module;
  const bool is_call = op.signature.kind == OpKind::kCall;
  const StringId name = is_call ? module.ops[op.id].symbol : op.attribute("decomposition")->name;
  if (!name) op.fail("the attribute callee is missing, or is not a flat symbol");
  const OpId callee = symbols.find(table, name, OpKind::kFunc);
  if (!callee || !module.ops[callee].first_block) {
    op.fail(is_call ? kUnlabelled : "C2", "no function {} is visible from here",
            {Part::symbol(name)});
  }
  check_types(op, is_call ? kUnlabelled : "C3", "operand", op.signature.operands, callee,
              module.arguments(callee), "takes");
  check_types(op, is_call ? kUnlabelled : "C4", "result", op.signature.results, callee,
              module.ops[callee].results(), "returns");
}

}  // namespace sf::verifier
