// A set of small integers that finds its next member quickly, however sparse it is.
#pragma once

#include <bit>
#include <cstdint>

#include "support/flat_vector.h"

namespace sf {

class IndexSet {
 public:
  static constexpr uint32_t kEnd = UINT32_MAX;

  explicit IndexSet(uint32_t bound) : words_(bound / 64 + 1), summary_(bound / (64 * 64) + 1) {}

  void insert(uint32_t index) {
    words_[index / 64] |= bit(index);
    summary_[index / (64 * 64)] |= bit(index / 64);
  }
  void erase(uint32_t index) {
    if ((words_[index / 64] &= ~bit(index)) == 0) summary_[index / (64 * 64)] &= ~bit(index / 64);
  }

  // The least member that is at least `index`, which may equal the bound; kEnd if there is none.
  uint32_t next(uint32_t index) const {
    if (const uint64_t rest = words_[index / 64] >> (index % 64)) return index + lowest(rest);
    for (uint32_t word = index / 64 + 1; word < words_.size(); word = (word / 64 + 1) * 64) {
      if (const uint64_t rest = summary_[word / 64] >> (word % 64)) {
        word += lowest(rest);
        return word * 64 + lowest(words_[word]);
      }
    }
    return kEnd;
  }

 private:
  static uint64_t bit(uint32_t index) { return uint64_t{1} << (index % 64); }
  static uint32_t lowest(uint64_t bits) { return static_cast<uint32_t>(std::countr_zero(bits)); }

  FlatVector<uint64_t> words_;
  FlatVector<uint64_t> summary_;  // A bit for each word that is not zero.
};

}  // namespace sf
