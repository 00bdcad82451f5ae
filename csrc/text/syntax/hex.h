// Bytes as pairs of hexadecimal digits.
#pragma once

#include <string_view>

namespace sf::text {

// Negative unless `digit` is one.
int hex_value(char digit);

// Writes half as many bytes as there are digits. Returns whether they were all digits.
bool decode_hex(std::string_view digits, char* bytes);

// Writes twice as many digits as there are bytes, in upper case.
void encode_hex(std::string_view bytes, char* digits);

}  // namespace sf::text
