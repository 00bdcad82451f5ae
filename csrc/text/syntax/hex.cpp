#include "text/syntax/hex.h"

#include <array>
#include <cstdint>
#include <cstring>

namespace sf::text {
namespace {

constexpr std::string_view kDigits = "0123456789ABCDEF";

constexpr std::array<int8_t, 256> kValues = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) {
    const auto digit = static_cast<uint8_t>(kDigits[value]);
    values[digit] = values[digit | 0x20] = value;  // That bit makes a letter lower case.
  }
  return values;
}();

constexpr std::array<std::array<char, 2>, 256> kPairs = [] {
  std::array<std::array<char, 2>, 256> pairs{};
  for (size_t byte = 0; byte < 256; ++byte) pairs[byte] = {kDigits[byte / 16], kDigits[byte % 16]};
  return pairs;
}();

}  // namespace

int hex_value(char digit) { return kValues[static_cast<uint8_t>(digit)]; }

bool decode_hex(std::string_view digits, char* bytes) {
  int all = 0;  // Checked once at the end, which keeps the loop free of branches.
  for (size_t i = 0; i < digits.size() / 2; ++i) {
    const int high = hex_value(digits[2 * i]);
    const int low = hex_value(digits[2 * i + 1]);
    all |= high | low;
    bytes[i] = static_cast<char>(high * 16 + low);
  }
  return all >= 0 && digits.size() % 2 == 0;
}

void encode_hex(std::string_view bytes, char* digits) {
  for (const char byte : bytes) {
    std::memcpy(digits, kPairs[static_cast<uint8_t>(byte)].data(), 2);
    digits += 2;
  }
}

}  // namespace sf::text
