// Unreduced axes do not propagate. They are only copied, while constraints are applied, to the
// values that cannot differ in them from an annotated one.
#include <algorithm>

#include "ir/homes.h"
#include "ir/walk.h"
#include "passes/passes.h"
#include "sharding/edit.h"

namespace sf {
namespace {

using enum OpKind;

bool only_moves_elements(OpKind kind) {
  return kind == kReshape || kind == kTranspose || kind == kMhloCopy;
}

bool can_take_unreduced(const Module& module, ShardingId id, Axes axes) {
  if (!id) return true;
  const Sharding& sharding = module.shardings[id];
  AxisList used(module.axes[sharding.replicated]);
  for (const DimSharding& dim : sharding.dims) used.append(module.axes[dim.axes]);
  return sharding.unreduced == kNoAxes &&
         std::ranges::none_of(axes, [&](const AxisRef& axis) { return overlaps_any(used, axis); });
}

}  // namespace

void copy_unreduced_axes(Workspace& workspace, ShardingId from, ValueId to) {
  Module& module = workspace.module;
  const Sharding source = module.shardings[from];
  if (source.unreduced == kNoAxes) return;
  const ShardingId own = sharding_of(module, to);
  Sharding sharding = module.shardings[own ? own : open_sharding_for(module, to, source.mesh)];
  sharding.unreduced = source.unreduced;
  sharding.reduction = source.reduction;
  set_sharding(module, to, module.shardings.intern(sharding));
  workspace.needs_verifying = true;
}

void pull_unreduced_axes_back(Workspace& workspace) {
  Module& module = workspace.module;
  bool any = false;
  for (const ShardingId id : module.shardings.ids()) {
    any |= module.shardings[id].unreduced != kNoAxes;
  }
  if (!any) return;

  FlatVector<OpId> ops;
  walk_outer_first(module, module.root, [&](OpId op) {
    if (only_moves_elements(module.ops[op].kind)) ops.push_back(op);
  });
  // Last to first, so that the axes go all the way up a chain.
  while (!ops.empty()) {
    const OpId op = ops.pop_back();
    const ShardingId sharding = module.values[module.result(op)].sharding;
    const ValueId operand = module.operand(op, 0);
    const OpId definition = module.defining_op(operand);
    if (sharding && definition && module.ops[definition].kind != kShardingConstraint &&
        can_take_unreduced(module, sharding_of(module, operand),
                           module.axes[module.shardings[sharding].unreduced])) {
      copy_unreduced_axes(workspace, sharding, operand);
    }
  }
}

}  // namespace sf
