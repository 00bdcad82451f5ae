#include "passes/all_shardings.h"

#include "ir/walk.h"

namespace sf {
namespace {

constexpr std::string_view kShardingAttribute = "sdy.sharding";

// An op without results has no value to hold its sharding.
const Attr* list_in_signature(const Module& module, const Signature& signature) {
  if (!signature.results.empty() || signature.kind == OpKind::kFunc) return nullptr;
  const Attr* list = module.find(signature.attributes, kShardingAttribute);
  return list != nullptr && list->kind == AttrKind::kShardings ? list : nullptr;
}

}  // namespace

void change_all_shardings(Module& module, bool in_program_order,
                          const std::function<ShardingId(ShardingId)>& change) {
  Store<ShardingId, ShardingId> changed(module.shardings.size());
  const auto update = [&](ShardingId& sharding) {
    if (!sharding) return;
    if (!changed[sharding]) [[unlikely]] {
      changed[sharding] = change(sharding);
    }
    sharding = changed[sharding];
  };

  bool needs_walk = in_program_order;
  for (const SignatureId id : module.signatures.ids()) {
    needs_walk |= list_in_signature(module, module.signatures[id]) != nullptr;
  }
  if (!needs_walk) {
    for (Value& value : module.values.items()) update(value.sharding);
    return;
  }

  walk_outer_first(module, module.root, [&](OpId op) {
    if (module.ops[op].first_block) {
      for (const ValueId argument : module.arguments(op)) update(module.values[argument].sharding);
    }
    for (const ValueId result : module.ops[op].results()) update(module.values[result].sharding);
    if (const Attr* list = list_in_signature(module, module.signature(op))) {
      SmallVector<int64_t> ids;
      for (size_t i = 0; i < list->ints.size(); ++i) {
        auto sharding = list->id<ShardingId>(i);
        update(sharding);
        ids.push_back(sharding.index);
      }
      const AttrId updated = module.attrs.intern({.kind = AttrKind::kShardings, .ints = ids});
      module.ops[op].signature =
          module.with_attribute(module.ops[op].signature, kShardingAttribute, updated);
    }
  });
}

}  // namespace sf
