#include "propagation/priorities.h"

#include <algorithm>

#include "ir/homes.h"
#include "sharding/edit.h"

namespace sf {
namespace {

ShardingId without_priorities(Module& module, const Symbols& symbols, ShardingId id) {
  Sharding sharding = module.shardings[id];
  DimList dims(sharding.dims);
  AxisList replicated(module.axes[sharding.replicated]);
  for (DimSharding& dim : dims) {
    if (dim.priority > 0) {
      replicated.append(module.axes[dim.axes]);
      dim = {.closed = true};
    }
    dim.priority = kNoPriority;
  }
  sort_in_mesh_order(replicated, symbols.mesh(sharding.mesh));
  sharding.dims = dims;
  sharding.replicated = module.axes.intern(replicated);
  return module.shardings.intern(sharding);
}

}  // namespace

FlatVector<Postponed> hide_priorities(Module& module, const Symbols& symbols) {
  FlatVector<Postponed> postponed;
  bool any = false;
  for (const ShardingId id : module.shardings.ids()) any |= has_priority(module.shardings[id]);
  if (!any) return postponed;

  for (const ValueId value : module.values.ids()) {
    const Value record = module.values[value];
    if (!record.sharding || !has_priority(module.shardings[record.sharding])) continue;
    if (module.ops[record.owner].kind == OpKind::kErased || home_of(module, value) != value) {
      continue;
    }
    // The in sharding of a manual computation is hidden as it is stored, manual axes and all.
    const ShardingId written = record.sharding;
    for (const DimSharding& dim : module.shardings[written].dims) {
      if (dim.priority > 0) postponed.push_back({dim.priority, value, written});
    }
    module.values[value].sharding = without_priorities(module, symbols, written);
  }
  std::ranges::sort(postponed);
  postponed.resize(static_cast<size_t>(std::ranges::unique(postponed).begin() - postponed.begin()));
  return postponed;
}

ShardingId with_restored_dims(Module& module, const Postponed& postponed) {
  Sharding sharding = module.shardings[read_home(module, postponed.home)];
  const std::span<const DimSharding> written = module.shardings[postponed.written].dims;
  DimList dims(sharding.dims);
  for (size_t i = 0; i < std::min<size_t>(written.size(), dims.size()); ++i) {
    if (written[i].priority != postponed.priority) continue;
    dims[i] = {written[i].axes, written[i].closed};
    const Axes restored = module.axes[written[i].axes];
    sharding.replicated = filter_axes(module, sharding.replicated, [&](const AxisRef& axis) {
      return std::ranges::find(restored, axis) == restored.end();
    });
  }
  sharding.dims = dims;
  return module.shardings.intern(sharding);
}

}  // namespace sf
