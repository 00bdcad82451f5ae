#include "support/hash_index.h"

#include <utility>

namespace sf {

void HashIndex::insert(uint32_t hash, uint32_t position) {
  constexpr size_t kFirstSize = 32;
  if (++count_ > slots_.size() / 2) {
    const size_t size = std::max(kFirstSize, size_t{slots_.size()} * 2);
    for (const Slot slot : std::exchange(slots_, FlatVector<Slot>(size))) {
      if (slot.position != kAbsent) place(slot);
    }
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
