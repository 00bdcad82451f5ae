// Removes the ops and attributes that only served propagation.
#include "ir/walk.h"
#include "passes/passes.h"

namespace sf {
namespace {

// In program order, which decides the order of the uses that move.
template <typename Visit>
void walk_ops_of_kind(const Module& module, OpKind kind, Visit visit) {
  if (module.count(kind) == 0) return;
  walk_outer_first(module, module.root, [&](OpId op) {
    if (module.ops[op].kind == kind) visit(op);
  });
}

NamedAttrList without_debug_info(Module& module, NamedAttrs attributes) {
  NamedAttrList rest(attributes);
  for (const std::string_view name :
       {"sdy.sharding_origins", "sdy.block_arg_sharding_origins", "sdy.result_sharding_origins",
        "sdy.propagation_edges", "sdy.block_arg_propagation_edges",
        "sdy.result_propagation_edges"}) {
    module.set(rest, name, {});
  }
  return rest;
}

// `arg_attrs` or `res_attrs`; the list goes if all its dictionaries end up empty.
void remove_from_list(Module& module, NamedAttrList& attributes, std::string_view name) {
  const Attr* list = module.find(attributes, name);
  if (list == nullptr) return;
  SmallVector<AttrId> items;
  bool any = false;
  for (const AttrId item : list->items) {
    const NamedAttrList rest = without_debug_info(module, module.attrs[item].fields);
    items.push_back(module.dictionary_attr(rest));
    any |= !rest.empty();
  }
  module.set(attributes, name, any ? module.array_attr(items) : AttrId());
}

}  // namespace

void remove_sharding_groups(Workspace& workspace) {
  Module& module = workspace.module;
  scan_ops_of_kind(module, OpKind::kShardingGroup, [&](OpId op) { module.erase(op); });
}

void remove_propagation_barriers(Workspace& workspace) {
  Module& module = workspace.module;
  walk_ops_of_kind(module, OpKind::kPropagationBarrier, [&](OpId op) {
    module.redirect_uses(module.result(op), module.operand(op, 0));
    module.erase(op);
  });
}

void turn_constraints_into_reshards(Workspace& workspace) {
  Module& module = workspace.module;
  auto as_reshard = signatures_with_kind(module, OpKind::kReshard);
  walk_ops_of_kind(module, OpKind::kShardingConstraint, [&](OpId op) {
    // In place, but with the use lists that a new op would have.
    module.set_signature(op, as_reshard(module.ops[op].signature));
    module.set_operand(module.ops[op].first_operand, module.operand(op, 0));
    module.redirect_uses(module.result(op), module.result(op));
  });
}

void remove_debug_info(Workspace& workspace) {
  Module& module = workspace.module;
  SignatureMap cleaned([&](SignatureId id) {
    Signature signature = module.signatures[id];
    NamedAttrList attributes = without_debug_info(module, signature.attributes);
    if (signature.kind == OpKind::kFunc) {
      remove_from_list(module, attributes, "arg_attrs");
      remove_from_list(module, attributes, "res_attrs");
    }
    signature.attributes = attributes;
    return module.signatures.intern(signature);
  });
  for (Op& op : module.ops.items()) op.signature = cleaned(op.signature);
}

}  // namespace sf
