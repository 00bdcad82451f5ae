// A hash map for plain keys and values, in insertion order and without removal.
#pragma once

#include <array>
#include <bit>
#include <type_traits>

#include "support/flat_vector.h"
#include "support/hash.h"
#include "support/hash_index.h"

namespace sf {

// Keys are hashed and compared by their 32-bit words, so they must have no padding.
template <typename Key, typename Value>
class FlatMap {
 public:
  struct Entry {
    Key key;
    Value value;
  };

  const Value* find(const Key& key) const {
    const uint32_t position = position_of(key, hash_of(key));
    return position == HashIndex::kAbsent ? nullptr : &entries_[position].value;
  }

  // Returns the value of `key`, which is `make()` if the key is new. The reference lasts until the
  // next insertion.
  template <typename Make>
  Value& get_or_make(const Key& key, Make make) {
    const uint32_t hash = hash_of(key);
    const uint32_t position = position_of(key, hash);
    if (position != HashIndex::kAbsent) return entries_[position].value;
    entries_.push_back({key, make()});
    index_.insert(hash, entries_.size() - 1);
    return entries_.back().value;
  }
  Value& get_or_add(const Key& key, const Value& value) {
    return get_or_make(key, [&] { return value; });
  }
  Value& operator[](const Key& key) { return get_or_add(key, Value()); }

  uint32_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  const Entry* begin() const { return entries_.begin(); }
  const Entry* end() const { return entries_.end(); }

 private:
  // Not as a run of bytes: wide loads from a key that was just built field by field would stall.
  using Words = std::array<uint32_t, sizeof(Key) / sizeof(uint32_t)>;
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Words) == sizeof(Key));

  static uint32_t hash_of(const Key& key) {
    const auto words = std::bit_cast<Words>(key);
    Hasher hasher;
    for (size_t i = 0; i < words.size(); i += 2) {
      hasher.add(words[i], i + 1 < words.size() ? words[i + 1] : 0);
    }
    return hasher.finish();
  }
  uint32_t position_of(const Key& key, uint32_t hash) const {
    const auto words = std::bit_cast<Words>(key);
    return index_.find(hash, [&](uint32_t position) {
      const auto stored = std::bit_cast<Words>(entries_[position].key);
      uint32_t difference = 0;
      for (size_t i = 0; i < words.size(); ++i) difference |= words[i] ^ stored[i];
      return difference == 0;
    });
  }

  FlatVector<Entry> entries_;
  HashIndex index_;
};

}  // namespace sf
