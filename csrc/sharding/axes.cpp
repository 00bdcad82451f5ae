#include "sharding/axes.h"

#include <algorithm>
#include <array>

namespace sf {
namespace {

// A whole axis ends after each of its sub-axes, and that is all these relations need of its size.
int64_t end_of(const AxisRef& axis) {
  return axis.is_sub_axis() ? axis.pre_size * axis.size : INT64_MAX;
}

}  // namespace

int64_t size_of(const AxisRef& axis, const Mesh& mesh) {
  return axis.is_sub_axis() ? axis.size : mesh.size_of(axis.name);
}

int64_t size_of(Axes axes, const Mesh& mesh) {
  uint64_t size = 1;  // Unsigned: an unverified list may repeat an axis.
  for (const AxisRef& axis : axes) size *= static_cast<uint64_t>(size_of(axis, mesh));
  return static_cast<int64_t>(size);
}

AxisRef sub_axis(StringId name, int64_t pre_size, int64_t size, const Mesh& mesh) {
  if (pre_size == 1 && size == mesh.size_of(name)) return {name};
  return {name, pre_size, size};
}

bool contains(const AxisRef& outer, const AxisRef& inner) {
  return outer.name == inner.name && outer.pre_size <= inner.pre_size &&
         end_of(outer) >= end_of(inner);
}

bool is_prefix(const AxisRef& prefix, const AxisRef& axis) {
  return prefix.name == axis.name && prefix.pre_size == axis.pre_size &&
         end_of(prefix) <= end_of(axis);
}

bool overlap(const AxisRef& a, const AxisRef& b) {
  return a.name == b.name && a.pre_size < end_of(b) && b.pre_size < end_of(a);
}

bool overlaps_any(Axes axes, const AxisRef& axis) {
  return std::ranges::any_of(axes, [&](const AxisRef& other) { return overlap(other, axis); });
}

bool can_coexist(const AxisRef& a, const AxisRef& b) {
  if (a.name != b.name || !a.is_sub_axis() || !b.is_sub_axis()) return true;
  std::array bounds = {a.pre_size, end_of(a), b.pre_size, end_of(b)};
  std::ranges::sort(bounds);
  return bounds[1] % bounds[0] == 0 && bounds[2] % bounds[1] == 0 && bounds[3] % bounds[2] == 0;
}

bool can_merge(const AxisRef& major, const AxisRef& minor) {
  return major.name == minor.name && minor.is_sub_axis() && end_of(major) == minor.pre_size;
}

AxisRef merge(const AxisRef& major, const AxisRef& minor, const Mesh& mesh) {
  return sub_axis(major.name, major.pre_size, major.size * minor.size, mesh);
}

bool before_in_mesh(const AxisRef& a, const AxisRef& b, const Mesh& mesh) {
  if (a.name != b.name) return mesh.position_of(a.name) < mesh.position_of(b.name);
  return std::pair(a.pre_size, end_of(a)) < std::pair(b.pre_size, end_of(b));
}

std::optional<AxisRef> clip(AxisRef axis, Axes others) {
  for (const AxisRef& other : others) {
    if (other.name != axis.name) continue;
    if (!can_coexist(axis, other)) return std::nullopt;
    if (!overlap(axis, other)) continue;
    if (axis.pre_size >= other.pre_size) return std::nullopt;
    axis.size = other.pre_size / axis.pre_size;
  }
  return axis;
}

bool is_prefix(Axes prefix, Axes axes) {
  if (prefix.empty()) return true;
  if (prefix.size() > axes.size()) return false;
  const size_t last = prefix.size() - 1;
  return same(prefix.first(last), axes.first(last)) && is_prefix(prefix[last], axes[last]);
}

AxisList common_prefix(Axes a, Axes b) {
  AxisList common;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (is_prefix(a[i], b[i])) {
      common.push_back(a[i]);
    } else if (is_prefix(b[i], a[i])) {
      common.push_back(b[i]);
    }
    if (a[i] != b[i]) break;
  }
  return common;
}

void append_merging(AxisList& axes, Axes more, const Mesh& mesh) {
  if (!axes.empty() && !more.empty() && can_merge(axes.back(), more.front())) {
    axes.back() = merge(axes.back(), more.front(), mesh);
    more = more.subspan(1);
  }
  axes.append(more);
}

void sort_in_mesh_order(AxisList& axes, const Mesh& mesh) {
  std::ranges::sort(axes,
                    [&](const AxisRef& a, const AxisRef& b) { return before_in_mesh(a, b, mesh); });
}

}  // namespace sf
