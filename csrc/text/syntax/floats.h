// The float formats of at most 64 bits, and their values in decimal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sf::text {

// Which bit patterns are not numbers.
enum class Specials : uint8_t { kIeee, kAllOnesIsNan, kMinusZeroIsNan, kNone };

struct FloatFormat {
  std::string_view name;
  uint32_t exponent_bits;
  uint32_t mantissa_bits;
  int bias;
  Specials specials;
  bool is_signed = true;

  constexpr uint32_t magnitude_bits() const { return exponent_bits + mantissa_bits; }
  constexpr uint32_t width() const { return magnitude_bits() + (is_signed ? 1 : 0); }
};

inline constexpr FloatFormat kFloat64{"f64", 11, 52, 1023, Specials::kIeee};

// Null for any other name.
const FloatFormat* find_float_format(std::string_view name);

// Reads `12.5e-3`, whatever the locale.
double decimal_to_double(std::string_view literal);

// The bits of the nearest value, ties to even. `value` is not a NaN.
uint64_t round_to_format(double value, const FloatFormat& format);

// As MLIR does: six digits if they give the same bits back, or else all digits, or else
// hexadecimal.
std::string spell_float(uint64_t bits, const FloatFormat& format);

}  // namespace sf::text
