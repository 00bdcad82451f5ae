#include "sharding/mesh.h"

#include <algorithm>

namespace sf {

int64_t Mesh::num_devices() const {
  int64_t devices = 1;
  for (const MeshAxis& axis : axes) devices *= axis.size;
  return devices;
}

size_t Mesh::position_of(StringId name) const {
  return static_cast<size_t>(std::ranges::find(axes, name, &MeshAxis::name) - axes.begin());
}

int64_t Mesh::size_of(StringId name) const {
  const size_t position = position_of(name);
  return position < axes.size() ? axes[position].size : 1;
}

uint32_t hash_of(const Mesh& mesh) {
  Hasher hasher;
  for (const MeshAxis& axis : mesh.axes) {
    hasher.add(axis.name.index, static_cast<uint32_t>(axis.size));
  }
  return hasher.add(mesh.device_ids).finish();
}

bool same(const Mesh& a, const Mesh& b) {
  return same(a.axes, b.axes) && same(a.device_ids, b.device_ids);
}

Mesh kept(const Mesh& mesh, Arena& arena) {
  return {arena.keep(mesh.axes), arena.keep(mesh.device_ids)};
}

uint32_t hash_of(Axes axes) {
  Hasher hasher;
  for (const AxisRef& axis : axes) {
    hasher.add(axis.name.index, static_cast<uint32_t>((axis.pre_size << 16) ^ axis.size));
  }
  return hasher.finish();
}

}  // namespace sf
