// What a run of bytes was parsed to before.
#pragma once

#include <string_view>

#include "support/flat_vector.h"
#include "support/hash.h"
#include "support/hash_index.h"

namespace sf::text {

template <typename T>
class ByteCache {
 public:
  struct Key {
    Key() = default;
    explicit Key(std::string_view text) : bytes(text), hash(Hasher().add(text).finish()) {}

    std::string_view bytes;
    uint32_t hash = 0;
  };

  const T* find(const Key& key) const {
    const uint32_t position =
        index_.find(key.hash, [&](uint32_t it) { return entries_[it].bytes == key.bytes; });
    return position == HashIndex::kAbsent ? nullptr : &entries_[position].value;
  }

  // For a key that `find` did not have. Its bytes must outlive the cache.
  void add(const Key& key, const T& value) {
    index_.insert(key.hash, entries_.size());
    entries_.push_back({key.bytes, value});
  }

 private:
  struct Entry {
    std::string_view bytes;
    T value;
  };

  FlatVector<Entry> entries_;
  HashIndex index_;
};

}  // namespace sf::text
