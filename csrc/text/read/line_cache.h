// A model has a few hundred different lines, apart from the names in them. Each is parsed the slow
// way once; after that it is known by its bytes, with the names and the location's alias cut out.
#pragma once

#include <bit>
#include <cstdint>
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
  explicit LineCache(ValueScope& values) : values_(values) {}

  // Scans from an op's name to the end of its line. Returns false if the line cannot be cached.
  bool scan(const char* at, const char* end) {
    if (at < first_worth_scanning_) return false;
    char* key = buffer_;
    num_operands_ = 0;
    while (end - at >= kStride && key <= buffer_ + kMostBytes) {
      std::memcpy(key, at, kStride);
      const uint32_t found =
          match_chunk<'%', '\n'>(at) | (match_chunk<'%', '\n'>(at + kChunkBytes) << kChunkBytes);
      if (found == 0) {
        at += kStride;
        key += kStride;
        continue;
      }
      const int run = std::countr_zero(found);
      at += run;
      key += run;
      if (*at == '\n') return finish_key(key, at);
      ++key;
      const ValueId value = values_.scan_value(++at);
      if (!value || num_operands_ == kMostOperands) break;
      operands_[num_operands_++] = value;
    }
    first_worth_scanning_ = at;
    return false;
  }

  // The rest are about the line that was last scanned.
  const Line* find() const { return lines_.find(key_); }
  std::span<const ValueId> operands() const { return {operands_, num_operands_}; }
  const char* end() const { return end_; }
  // The `#` of the ` loc(#alias)` that ends it, or null.
  const char* alias() const { return alias_; }

  void add(const Line& line) {
    key_.bytes = keys_.keep(key_.bytes);
    lines_.add(key_, line);
  }
  // For a line that holds more than one op, or less.
  void skip_line() { first_worth_scanning_ = end_; }

 private:
  static constexpr ptrdiff_t kStride = 2 * kChunkBytes;
  static constexpr size_t kMostBytes = 4096;
  static constexpr uint32_t kMostOperands = 128;

  bool finish_key(const char* key_end, const char* end) {
    constexpr std::string_view kOpening = " loc(#";
    if (key_end != buffer_ && key_end[-1] == '\r') {
      --key_end;
      --end;
    }
    std::string_view key = between(buffer_, key_end);
    end_ = end;
    alias_ = nullptr;
    if (key.ends_with(')')) {
      size_t name = key.size() - 1;
      while (name != 0 && (is_letter(key[name - 1]) || is_digit(key[name - 1]))) --name;
      if (is_letter(key[name]) && key.substr(0, name).ends_with(kOpening)) {
        alias_ = end - (key.size() - name) - 1;
        key = key.substr(0, name - kOpening.size());
      }
    }
    key_ = ByteCache<Line>::Key(key);
    return true;
  }

  ValueScope& values_;
  ByteCache<Line> lines_;
  Arena keys_;
  ByteCache<Line>::Key key_;
  const char* end_ = nullptr;
  const char* alias_ = nullptr;
  // Each byte is scanned once, even if the whole text is one line.
  const char* first_worth_scanning_ = nullptr;
  uint32_t num_operands_ = 0;
  ValueId operands_[kMostOperands];
  char buffer_[kMostBytes + kStride];
};

}  // namespace sf::text
