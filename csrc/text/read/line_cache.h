// A model has a few hundred different lines, apart from the names in them. Each is parsed the slow
// way once; after that it is known by its bytes, with the names and the location's alias cut out.
//
// Layers repeat as well, so a line is mostly the one that followed the last time. That one is
// compared first, which spares the scan and the hashing.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "support/arena.h"
#include "text/read/byte_cache.h"
#include "text/read/draft.h"

namespace sf::text {

// What such a line comes to.
struct Line {
  Recipe recipe;
  const TypeId* operand_types = nullptr;
  uint32_t num_results = 0;
  uint32_t site_shift = 0;   // From the op's name to the place that it reports.
  LocId location;            // One that is written out in the line.
  std::string_view dialect;  // The default dialect that it needs, if any.
};

class LineCache {
 public:
  LineCache(ValueScope& values, std::string_view text)
      : values_(values), text_end_(text.data() + text.size()), first_worth_scanning_(text.data()) {}

  // Looks up the text from an op's name to the end of its line.
  const Line* find(const char* at) {
    if (expected_ < history_.size() && matches(entries_[history_[expected_]], at)) [[likely]] {
      return &record(history_[expected_++]);
    }
    return look_up(at);
  }

  // The rest are about that line.
  std::span<const ValueId> operands() const { return {operands_, num_operands_}; }
  // Null if it cannot be cached.
  const char* end() const { return end_; }
  // The `#` of the ` loc(#alias)` that ends it, or null.
  const char* alias() const { return alias_; }
  void add(const Line& line);
  // For a line that holds more than one op, or less.
  void skip_line() { first_worth_scanning_ = end_; }

 private:
  struct Entry {
    Line line;
    const char* key;
    std::span<const uint16_t> pieces;  // The sizes of its parts; all but the last end with a `%`.
    uint32_t last_seen = 0;            // In the history.
  };

  static constexpr ptrdiff_t kStride = 2 * kChunkBytes;
  static constexpr size_t kMostBytes = 4096;
  static constexpr uint32_t kMostOperands = 128;

  bool matches(const Entry& entry, const char* at) {
    const char* key = entry.key;
    const auto num_operands = static_cast<uint32_t>(entry.pieces.size() - 1);
    for (uint32_t index = 0;; ++index) {
      const uint16_t size = entry.pieces[index];
      if (text_end_ - at <= size || std::memcmp(at, key, size) != 0) return false;
      at += size;
      key += size;
      if (index == num_operands) break;
      operands_[index] = values_.scan_value(at);
      if (!operands_[index]) return false;
    }
    num_operands_ = num_operands;
    alias_ = nullptr;
    end_ = at;
    return *at == '\n' || matches_ending(at);
  }

  const Line& record(uint32_t entry) {
    entries_[entry].last_seen = history_.size();
    history_.push_back(entry);
    return entries_[entry].line;
  }

  bool matches_ending(const char* at);
  const Line* look_up(const char* at);
  bool scan(const char* at);
  void finish_key(const char* key_end, const char* end);

  ValueScope& values_;
  const char* text_end_;
  // Each byte is scanned once, even if the whole text is one line.
  const char* first_worth_scanning_;
  FlatVector<Entry> entries_;
  ByteCache<uint32_t> positions_;
  Arena keys_;
  FlatVector<uint32_t> history_;  // The entry of each line so far.
  uint32_t expected_ = 0;         // Where in the history the text is being repeated.

  ByteCache<uint32_t>::Key key_;
  const char* end_ = nullptr;
  const char* alias_ = nullptr;
  uint32_t num_operands_ = 0;
  ValueId operands_[kMostOperands];
  char buffer_[kMostBytes + kStride];
};

}  // namespace sf::text
