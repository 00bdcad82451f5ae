#include "sharding/rule.h"

namespace sf {

int64_t Rule::tensor_size(uint32_t tensor) const {
  uint64_t size = 1;
  const uint32_t end = dim_starts[tensor_starts[tensor + 1]];
  for (uint32_t at = dim_starts[tensor_starts[tensor]]; at < end; ++at) {
    size *= static_cast<uint64_t>(factors[dim_factors[at]].size);
  }
  return static_cast<int64_t>(size);
}

uint32_t hash_of(const Rule& rule) {
  Hasher hasher;
  for (const Factor& factor : rule.factors) {
    hasher.add((static_cast<uint64_t>(factor.size) << 2) | static_cast<uint64_t>(factor.kind));
  }
  return hasher.add(rule.tensor_starts).add(rule.dim_factors).finish();
}

bool same(const Rule& a, const Rule& b) {
  return a.num_operands == b.num_operands && a.custom == b.custom && same(a.factors, b.factors) &&
         same(a.tensor_starts, b.tensor_starts) && same(a.dim_starts, b.dim_starts) &&
         same(a.dim_factors, b.dim_factors);
}

Rule kept(const Rule& rule, Arena& arena) {
  return {arena.keep(rule.factors),    arena.keep(rule.tensor_starts),
          arena.keep(rule.dim_starts), arena.keep(rule.dim_factors),
          rule.num_operands,           rule.custom};
}

}  // namespace sf
