// A hash map for plain keys and values, in insertion order and without removal.
#pragma once

#include <cstring>
#include <span>

#include "support/flat_vector.h"
#include "support/hash.h"
#include "support/hash_index.h"

namespace sf {

// Keys are hashed and compared by their bytes, so they must have no padding.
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
  static uint32_t hash_of(const Key& key) {
    return Hasher().add(std::span<const Key>(&key, 1)).finish();
  }
  uint32_t position_of(const Key& key, uint32_t hash) const {
    return index_.find(hash, [&](uint32_t position) {
      return std::memcmp(&entries_[position].key, &key, sizeof key) == 0;
    });
  }

  FlatVector<Entry> entries_;
  HashIndex index_;
};

}  // namespace sf
