#include "text/read/line_cache.h"

#include <bit>

namespace sf::text {
namespace {

constexpr std::string_view kBeforeAlias = " loc(#";

bool is_in_alias(char c) { return byte_class::has(c, byte_class::kLetter | byte_class::kDigit); }

}  // namespace

// Whether only the location's alias and the line break are left.
bool LineCache::matches_ending(const char* at) {
  if (between(at, text_end_).starts_with(kBeforeAlias)) {
    const char* name = at + kBeforeAlias.size();
    for (at = name; at != text_end_ && is_in_alias(*at);) ++at;
    if (at == text_end_ || *at != ')' || !is_letter(*name)) return false;
    alias_ = name - 1;
    end_ = ++at;
  }
  const std::string_view rest = between(at, text_end_);
  return rest.starts_with('\n') || rest.starts_with("\r\n");
}

const Line* LineCache::look_up(const char* at) {
  end_ = nullptr;
  const uint32_t* entry = scan(at) ? positions_.find(key_) : nullptr;
  if (entry == nullptr) return nullptr;
  expected_ = entries_[*entry].last_seen + 1;
  return &record(*entry);
}

// Copies the line to the buffer, without the names after each `%`.
bool LineCache::scan(const char* at) {
  if (at < first_worth_scanning_) return false;
  char* key = buffer_;
  num_operands_ = 0;
  while (text_end_ - at >= kStride && key <= buffer_ + kMostBytes) {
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
    if (*at == '\n') {
      finish_key(key, at);
      return true;
    }
    ++key;
    const ValueId value = values_.scan_value(++at);
    if (!value || num_operands_ == kMostOperands) break;
    operands_[num_operands_++] = value;
  }
  first_worth_scanning_ = at;
  return false;
}

void LineCache::finish_key(const char* key_end, const char* end) {
  std::string_view key = between(buffer_, key_end);
  if (key.ends_with('\r')) {
    key.remove_suffix(1);
    --end;
  }
  end_ = end;
  alias_ = nullptr;
  if (key.ends_with(')')) {
    size_t name = key.size() - 1;
    while (name != 0 && is_in_alias(key[name - 1])) --name;
    if (is_letter(key[name]) && key.substr(0, name).ends_with(kBeforeAlias)) {
      alias_ = end - (key.size() - name) - 1;
      key = key.substr(0, name - kBeforeAlias.size());
    }
  }
  key_ = ByteCache<uint32_t>::Key(key);
}

void LineCache::add(const Line& line) {
  key_.bytes = keys_.keep(key_.bytes);
  SmallVector<uint16_t> pieces;
  std::string_view rest = key_.bytes;
  while (pieces.size() < num_operands_) {
    pieces.push_back(static_cast<uint16_t>(rest.find('%') + 1));
    rest.remove_prefix(pieces.back());
  }
  pieces.push_back(static_cast<uint16_t>(rest.size()));

  positions_.add(key_, entries_.size());
  entries_.push_back({line, key_.bytes.data(), keys_.keep(pieces.span())});
  record(entries_.size() - 1);
  ++expected_;  // It stands for the expected line, as when only a callee differs.
}

}  // namespace sf::text
