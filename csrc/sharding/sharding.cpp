#include "sharding/sharding.h"

namespace sf {

uint32_t hash_of(const Sharding& sharding) {
  Hasher hasher;
  hasher.add(sharding.mesh.symbol.index, sharding.mesh.inlined.index);
  hasher.add(sharding.replicated.index, sharding.unreduced.index);
  for (const DimSharding& dim : sharding.dims) {
    hasher.add(dim.axes.index, (static_cast<uint32_t>(dim.priority) << 1) | (dim.closed ? 1 : 0));
  }
  return hasher.finish();
}

bool same(const Sharding& a, const Sharding& b) {
  return a.mesh == b.mesh && a.replicated == b.replicated && a.unreduced == b.unreduced &&
         a.reduction == b.reduction && same(a.dims, b.dims);
}

Sharding kept(const Sharding& sharding, Arena& arena) {
  Sharding copy = sharding;
  copy.dims = arena.keep(sharding.dims);
  return copy;
}

}  // namespace sf
