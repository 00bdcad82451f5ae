// Deduplicating stores: equal records get one id, so equality is one compare.
#pragma once

#include <algorithm>
#include <new>
#include <span>
#include <string_view>

#include "support/arena.h"
#include "support/flat_vector.h"
#include "support/hash.h"
#include "support/hash_index.h"
#include "support/id.h"

namespace sf {

// A record is a plain struct that may point at lists and text. It needs three functions:
// `hash_of(record)`, `same(a, b)`, and `kept(record, arena)`, which copies what it points at.
template <typename T>
uint32_t hash_of(std::span<const T> items) {
  return Hasher().add(items).finish();
}
template <typename T>
bool same(std::span<const T> a, std::span<const T> b) {
  return std::ranges::equal(a, b);
}
template <typename T>
std::span<const T> kept(std::span<const T> items, Arena& arena) {
  return arena.keep(items);
}

inline uint32_t hash_of(std::string_view text) { return Hasher().add(text).finish(); }
inline bool same(std::string_view a, std::string_view b) { return a == b; }
inline std::string_view kept(std::string_view text, Arena& arena) { return arena.keep(text); }

// References to records stay valid for the life of the interner. A copy shares the records, keeps
// their ids, and adds its own without touching the original.
template <typename IdT, typename Record>
class Interner {
 public:
  // `record` may point at temporary storage.
  IdT intern(const Record& record) {
    const uint32_t hash = hash_of(record);
    const IdT id = find(record, hash);
    return id ? id : add(record, hash);
  }
  IdT find(const Record& record) const { return find(record, hash_of(record)); }

  const Record& operator[](IdT id) const { return *records_[id]; }
  uint32_t size() const { return records_.size(); }
  IdRange<IdT> ids() const { return records_.ids(); }

 private:
  IdT find(const Record& record, uint32_t hash) const {
    return {index_.find(hash, [&](uint32_t index) { return same(*records_[{index}], record); })};
  }
  IdT add(const Record& record, uint32_t hash) {
    const IdT id = records_.add(new (arena_.allocate(sizeof(Record))) Record(kept(record, arena_)));
    index_.insert(hash, id.index);
    return id;
  }

  Arena arena_;
  Store<IdT, const Record*> records_;
  HashIndex index_;
};

using StringId = Id<struct StringTag>;
using Strings = Interner<StringId, std::string_view>;

}  // namespace sf
