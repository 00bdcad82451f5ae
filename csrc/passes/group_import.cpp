// Merges the sharding groups that share a value, and numbers the groups from 0.
#include <algorithm>

#include "passes/passes.h"
#include "propagation/groups.h"

namespace sf {
namespace {

using GroupId = Id<struct GroupTag>;

struct Group {
  OpId first_op;
  GroupId swallowed_by;
  int64_t number = -1;
};

struct Entry {
  uint32_t value_rank;  // The position of the first group op on the same value.
  uint32_t position;
  OpId op;
  GroupId group;

  auto operator<=>(const Entry&) const = default;
};

// The manual computation that an op runs in. A function runs in that of its last call, where
// callers come before their callees.
class ManualScopes {
 public:
  explicit ManualScopes(Workspace& workspace) : module_(workspace.module) {
    if (module_.count(OpKind::kManualComputation) == 0) return;
    FlatVector<OpId> functions = workspace.call_graph().callee_first_order();
    while (!functions.empty()) {
      for (const OpId call : workspace.call_graph().calls_in(functions.pop_back())) {
        const OpId scope = of(call);
        of_function_[workspace.symbols.callee(call)] = scope;
      }
    }
  }

  OpId of(OpId op) const {
    for (; op; op = module_.parent_op(op)) {
      if (module_.ops[op].kind == OpKind::kManualComputation) return op;
      if (const OpId* scope = of_function_.find(op)) return *scope;
    }
    return {};
  }

 private:
  const Module& module_;
  FlatMap<OpId, OpId> of_function_;
};

void check_fits(const Module& module, const ManualScopes& scopes, OpId op, OpId first) {
  if (scopes.of(op) != scopes.of(first)) {
    throw Error(module.offset_of(op), "the values of sharding group ", group_id(module, op),
                " cannot cross the boundary of an sdy.manual_computation");
  }
  const Type& type = module.type_of(module.operand(op, 0));
  const Type& first_type = module.type_of(module.operand(first, 0));
  if (!same(type.shape, first_type.shape)) {
    throw Error(module.offset_of(op), "the values of sharding group ", group_id(module, op),
                " must have the same shape, but this is ", type.spelling, " and the first is ",
                first_type.spelling);
  }
}

GroupId representative(Store<GroupId, Group>& groups, GroupId group) {
  GroupId root = group;
  while (groups[root].swallowed_by) root = groups[root].swallowed_by;
  while (group != root) group = std::exchange(groups[group].swallowed_by, root);
  return root;
}

}  // namespace

void import_sharding_groups(Workspace& workspace) {
  Module& module = workspace.module;
  if (module.count(OpKind::kShardingGroup) == 0) return;
  const ManualScopes scopes(workspace);
  Store<GroupId, Group> groups;
  FlatMap<int64_t, GroupId> group_of_id;
  FlatMap<ValueId, uint32_t> rank_of_value;
  FlatVector<Entry> entries;
  for (const OpId op : group_ops(module)) {
    const GroupId group =
        group_of_id.get_or_make(group_id(module, op), [&] { return groups.add({op}); });
    check_fits(module, scopes, op, groups[group].first_op);
    const uint32_t position = entries.size();
    entries.push_back(
        {rank_of_value.get_or_add(module.operand(op, 0), position), position, op, group});
  }
  std::ranges::sort(entries);

  // The group of a value's first id swallows those of its other ids.
  GroupId first_group;
  for (const Entry& entry : entries) {
    const GroupId group = representative(groups, entry.group);
    if (entry.position == entry.value_rank) first_group = group;
    if (group != first_group) groups[group].swallowed_by = first_group;
  }
  int64_t count = 0;
  for (const Entry& entry : entries) {
    Group& group = groups[entry.group];
    if (!group.swallowed_by && group.number < 0) group.number = count++;
  }
  for (const Entry& entry : entries) {
    if (entry.position != entry.value_rank) {
      module.erase(entry.op);
      continue;
    }
    const AttrId number = module.integer_attr(groups[representative(groups, entry.group)].number);
    SignatureId& signature = module.ops[entry.op].signature;
    signature = module.with_attribute(signature, "group_id", number);
  }
}

}  // namespace sf
