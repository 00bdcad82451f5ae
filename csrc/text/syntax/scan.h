// Looking at text many bytes at a time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define SF_HAS_SSE2 1
#endif

namespace sf::text {

static_assert(std::endian::native == std::endian::little, "a word's first byte is its lowest");

namespace byte_class {
constexpr uint8_t kLetter = 1 << 0;  // `_` included
constexpr uint8_t kDigit = 1 << 1;
constexpr uint8_t kInWord = 1 << 2;  // After the first byte of a keyword or a symbol.
constexpr uint8_t kInName = 1 << 3;  // After `%`, `#`, `!` or `^`.
constexpr uint8_t kBlank = 1 << 4;

inline constexpr std::array<uint8_t, 256> kTable = [] {
  std::array<uint8_t, 256> table{};
  for (size_t c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = kLetter | kInWord | kInName;
  for (size_t c = '0'; c <= '9'; ++c) table[c] = kDigit | kInWord | kInName;
  table['_'] = kLetter | kInWord | kInName;
  table['$'] = table['.'] = kInWord | kInName;
  table['-'] = kInName;
  table[' '] = table['\t'] = table['\r'] = table['\n'] = kBlank;
  return table;
}();

constexpr bool has(char c, uint8_t bits) { return (kTable[static_cast<uint8_t>(c)] & bits) != 0; }
}  // namespace byte_class

constexpr bool is_letter(char c) { return byte_class::has(c, byte_class::kLetter); }
constexpr bool is_digit(char c) { return byte_class::has(c, byte_class::kDigit); }
constexpr bool is_in_word(char c) { return byte_class::has(c, byte_class::kInWord); }
constexpr bool is_in_name(char c) { return byte_class::has(c, byte_class::kInName); }
constexpr bool is_blank(char c) { return byte_class::has(c, byte_class::kBlank); }

// The end of the name that starts at `at`, just after its sigil. One that starts with a digit has
// nothing but digits.
inline const char* end_of_name(const char* at, const char* end) {
  const uint8_t allowed = at != end && is_digit(*at) ? byte_class::kDigit : byte_class::kInName;
  while (at != end && byte_class::has(*at, allowed)) ++at;
  return at;
}

inline std::string_view between(const char* begin, const char* end) {
  return {begin, static_cast<size_t>(end - begin)};
}

inline uint64_t load_word(const char* at) {
  uint64_t word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

constexpr uint64_t in_each_byte(uint8_t byte) { return 0x0101010101010101 * uint64_t{byte}; }

// The top bit of each byte of `word` that is less than `bound`, which is at most 128.
constexpr uint64_t bytes_below(uint64_t word, uint8_t bound) {
  return ~(((word & in_each_byte(0x7f)) + in_each_byte(0x80 - bound)) | word) & in_each_byte(0x80);
}
constexpr uint64_t digit_bytes(uint64_t word) { return bytes_below(word ^ in_each_byte('0'), 10); }

// The number spelled by the first `count` bytes of `word`, which are 1 to 8 digits.
constexpr uint32_t digits_to_number(uint64_t word, uint32_t count) {
  word = (word << (64 - 8 * count)) & in_each_byte(0x0f);
  word = ((word * 10) + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = ((word * 100) + (word >> 16)) & 0x0000ffff0000ffff;
  return static_cast<uint32_t>((word * 10000) + (word >> 32));
}

constexpr ptrdiff_t kChunkBytes = 16;

// One bit for each of the kChunkBytes at `at`, set where the byte is one of `kBytes`.
template <char... kBytes>
uint32_t match_chunk(const char* at) {
#if defined(SF_HAS_SSE2)
  const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
  __m128i found = _mm_setzero_si128();
  ((found = _mm_or_si128(found, _mm_cmpeq_epi8(chunk, _mm_set1_epi8(kBytes)))), ...);
  return static_cast<uint32_t>(_mm_movemask_epi8(found));
#else
  const auto match_word = [](uint64_t word) {
    const uint64_t top_bits = (bytes_below(word ^ in_each_byte(kBytes), 1) | ...);
    return static_cast<uint32_t>((top_bits * 0x0002040810204081) >> 56);  // Gathers them.
  };
  return match_word(load_word(at)) | (match_word(load_word(at + 8)) << 8);
#endif
}

// The first of `kBytes` from `at` on, or `end`.
template <char... kBytes>
const char* find_any(const char* at, const char* end) {
  for (; end - at >= kChunkBytes; at += kChunkBytes) {
    if (const uint32_t found = match_chunk<kBytes...>(at)) return at + std::countr_zero(found);
  }
  while (at != end && ((*at != kBytes) && ...)) ++at;
  return at;
}

}  // namespace sf::text
