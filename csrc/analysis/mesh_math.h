// Small questions about meshes and axes that several parts of the analysis ask.
#pragma once

#include <algorithm>

#include "sharding/axes.h"

namespace sf {

inline int64_t devices_of(const Mesh& mesh) {
  int64_t devices = 1;
  for (const MeshAxis& axis : mesh.axes) devices *= axis.size;
  return devices;
}

inline bool overlaps_any(Axes axes, const AxisRef& axis) {
  return std::ranges::any_of(axes, [&](const AxisRef& other) { return overlap(other, axis); });
}

}  // namespace sf
