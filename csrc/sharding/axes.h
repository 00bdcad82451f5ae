// The algebra of axis references and of lists of them.
//
// A reference is the multiplicative interval [pre_size, pre_size * size) of its axis. With "x"=8,
// "x":(1)2 is [1, 2), "x":(2)4 is [2, 8), and "x" is [1, 8). Different names never interact.
#pragma once

#include <optional>

#include "sharding/mesh.h"
#include "support/flat_vector.h"

namespace sf {

using AxisList = SmallVector<AxisRef>;

int64_t size_of(const AxisRef& axis, const Mesh& mesh);
int64_t size_of(Axes axes, const Mesh& mesh);
// A sub-axis that covers its whole axis is always spelled as the whole axis.
AxisRef sub_axis(StringId name, int64_t pre_size, int64_t size, const Mesh& mesh);

bool contains(const AxisRef& outer, const AxisRef& inner);
// Divisibility is not asked: "x":(1)2 is a prefix of "x":(1)3.
bool is_prefix(const AxisRef& prefix, const AxisRef& axis);
bool overlap(const AxisRef& a, const AxisRef& b);
bool overlaps_any(Axes axes, const AxisRef& axis);
// Whether one way of splitting the axis gives both: "x":(1)2 and "x":(3)2 cannot coexist.
bool can_coexist(const AxisRef& a, const AxisRef& b);
bool can_merge(const AxisRef& major, const AxisRef& minor);
AxisRef merge(const AxisRef& major, const AxisRef& minor, const Mesh& mesh);
// By the position of the name in the mesh, then by the interval.
bool before_in_mesh(const AxisRef& a, const AxisRef& b, const Mesh& mesh);

// The leading part of `axis` that can live in a tensor that holds `others`.
// With "x"=8, "x" against "x":(4)2 is "x":(1)4, and against "x":(1)2 is nothing.
std::optional<AxisRef> clip(AxisRef axis, Axes others);

// The last member of `prefix` may be a prefix of its counterpart.
bool is_prefix(Axes prefix, Axes axes);
AxisList common_prefix(Axes a, Axes b);
// Appends `more`, merging its first member into the last of `axes` if they are neighbours.
void append_merging(AxisList& axes, Axes more, const Mesh& mesh);
void sort_in_mesh_order(AxisList& axes, const Mesh& mesh);

}  // namespace sf
