#include "text/syntax/format.h"

#include <algorithm>
#include <array>

namespace sf::text {
namespace {

constexpr std::string_view kOpNames[] = {
#define SF_OP(kind, name, ...) name,
#include "ir/ops.def"
};

// An open-addressing table of kinds, built by the compiler so that a first call finds it ready.
constexpr size_t kSlots = 1024;

constexpr size_t first_slot(std::string_view name) {
  const auto byte = [&](size_t at) { return size_t{static_cast<uint8_t>(name[at])}; };
  const size_t size = name.size();
  return (size * 131 + byte(size - 1) * 31 + byte(size * 3 / 4) * 521 + byte(size / 2) * 7) %
         kSlots;
}

constexpr std::array<uint8_t, kSlots> kKindsBySlot = [] {
  std::array<uint8_t, kSlots> kinds{};
  for (size_t kind = 0; kind < kNumOpKinds; ++kind) {
    if (kOpNames[kind].empty()) continue;
    size_t slot = first_slot(kOpNames[kind]);
    while (kinds[slot] != 0) slot = (slot + 1) % kSlots;
    kinds[slot] = static_cast<uint8_t>(kind);
  }
  return kinds;
}();
static_assert(OpKind::kUnknown == OpKind{0}, "it marks an empty slot");

std::string_view take_word(std::string_view& words) {
  const size_t size = std::min(words.find(' '), words.size());
  std::string_view word = words.substr(0, size);
  words.remove_prefix(std::min(size + 1, words.size()));
  if (word.ends_with('?')) word.remove_suffix(1);
  return word;
}

}  // namespace

OpKind find_op_kind(std::string_view name) {
  if (name.empty()) return OpKind::kUnknown;
  for (size_t slot = first_slot(name);; slot = (slot + 1) % kSlots) {
    const uint8_t kind = kKindsBySlot[slot];
    if (kind == 0 || kOpNames[kind] == name) return OpKind{kind};
  }
}

bool is_commutative(OpKind kind) {
  using enum OpKind;
  return kind == kAdd || kind == kMaximum || kind == kMinimum || kind == kMultiply ||
         kind == kAnd || kind == kOr || kind == kXor;
}

std::string_view own_sharding_name(OpKind kind) {
  return info(kind).attributes.starts_with("sharding") ? "sharding" : "out_sharding";
}

int position_of_word(std::string_view words, std::string_view word) {
  for (int position = 0; words.size() >= word.size() && !words.empty(); ++position) {
    if (take_word(words) == word) return position;
  }
  return -1;
}

std::string_view word_at(std::string_view words, int64_t position) {
  for (; position > 0 && !words.empty(); --position) take_word(words);
  return take_word(words);
}

}  // namespace sf::text
