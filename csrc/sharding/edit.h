// Shardings made from others, and questions about one.
#pragma once

#include "sharding/axes.h"
#include "sharding/tables.h"

namespace sf {

// Without axes: `[{?}, {?}]`, and `[{}, {}]`.
ShardingId open_sharding(ShardingTables& tables, MeshRef mesh, size_t rank);
ShardingId closed_sharding(ShardingTables& tables, MeshRef mesh, size_t rank);

bool has_dim_axes(const Sharding& sharding);
bool is_closed(const Sharding& sharding);
// Every dimension is `{?}`, with or without a priority.
bool is_open_and_empty(const Sharding& sharding);
bool has_priority(const Sharding& sharding);
bool mentions_name(Axes axes, StringId name);

// Whether the sharding obeys the constraints that need neither its mesh nor its tensor.
bool is_well_formed(const ShardingTables& tables, const Sharding& sharding);

template <typename Keep>
AxesId filter_axes(ShardingTables& tables, AxesId axes, Keep keep) {
  AxisList kept_axes;
  for (const AxisRef& axis : tables.axes[axes]) {
    if (keep(axis)) kept_axes.push_back(axis);
  }
  return kept_axes.size() == tables.axes[axes].size() ? axes : tables.axes.intern(kept_axes);
}

// Removes the axes with these names from the dimensions and from both lists. With the manual axes
// of a computation, that gives the view from inside it.
ShardingId strip(ShardingTables& tables, ShardingId sharding, Axes names);

// The same for the outcome of a step, whose manual axes may not lead their dimensions.
ShardingId undress(ShardingTables& tables, ShardingId outer, Axes manual_axes);

// The view from outside: each dimension of `inner` behind the manual axes that `entry`, an in or
// out sharding of the computation, has there. The replicated and unreduced axes are the entry's.
ShardingId dress(ShardingTables& tables, ShardingId inner, ShardingId entry, Axes manual_axes);

}  // namespace sf
