#include "ir/signature.h"

namespace sf {

uint32_t hash_of(const Signature& signature) {
  Hasher hasher;
  hasher.add(static_cast<uint32_t>(signature.kind), signature.name.index);
  hasher.add(signature.num_regions, signature.properties.index);
  hasher.add(signature.operands).add(signature.results);
  return hasher.add(signature.attributes).add(signature.successors).finish();
}

bool same(const Signature& a, const Signature& b) {
  return a.kind == b.kind && a.name == b.name && a.num_regions == b.num_regions &&
         a.properties == b.properties && same(a.operands, b.operands) &&
         same(a.results, b.results) && same(a.attributes, b.attributes) &&
         same(a.successors, b.successors);
}

Signature kept(const Signature& signature, Arena& arena) {
  Signature copy = signature;
  copy.operands = arena.keep(signature.operands);
  copy.results = arena.keep(signature.results);
  copy.attributes = arena.keep(signature.attributes);
  copy.successors = arena.keep(signature.successors);
  return copy;
}

}  // namespace sf
