#include "support/hash_index.h"

#include <utility>

namespace sf {

void HashIndex::insert(uint32_t hash, uint32_t position) {
  constexpr size_t kFirstSize = 32;
  if (++count_ > slots_.size() / 2) {
    const size_t size = std::max(kFirstSize, size_t{slots_.size()} * 2);
    FlatVector<Slot> old = std::exchange(slots_, FlatVector<Slot>(size));
    // Half the slots are empty, at random, so they are sorted out without a branch.
    uint32_t used = 0;
    for (const Slot slot : old) {
      old[used] = slot;
      used += slot.position != kAbsent ? 1 : 0;
    }
    for (const Slot slot : old.span().first(used)) place(slot);
  }
  place({hash, position});
}

void HashIndex::place(Slot slot) {
  const uint32_t mask = slots_.size() - 1;
  uint32_t at = slot.hash & mask;
  while (slots_[at].position != kAbsent) at = (at + 1) & mask;
  slots_[at] = slot;
}

}  // namespace sf
