// What ops of one sort have in common. A model has a few hundred signatures, so whatever follows
// from one (its validity, its rule, most of its text) is worked out once.
#pragma once

#include <cstdint>
#include <span>

#include "ir/attribute.h"
#include "ir/op_kind.h"
#include "ir/type.h"

namespace sf {

struct Signature {
  OpKind kind = OpKind::kUnknown;
  StringId name;  // Only of a kUnknown op.
  uint32_t num_regions = 0;
  AttrId properties;  // The `<{...}>` of a kUnknown op; a known op's are among `attributes`.
  std::span<const TypeId> operands;
  std::span<const TypeId> results;
  // Sorted by name, under the names of the generic form. Shardings, the rule and the symbol are
  // not here but on the Op and its values; see module.h.
  NamedAttrs attributes;
  std::span<const uint32_t> successors;  // Positions of blocks in the op's own region.
};
using SignatureId = Id<struct SignatureTag>;

uint32_t hash_of(const Signature& signature);
bool same(const Signature& a, const Signature& b);
Signature kept(const Signature& signature, Arena& arena);

}  // namespace sf
