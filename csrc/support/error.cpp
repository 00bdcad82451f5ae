#include "support/error.h"

namespace sf {

void append_part(std::string& text, std::string_view part) { text += part; }
void append_part(std::string& text, char part) { text += part; }
void append_signed(std::string& text, int64_t part) { text += std::to_string(part); }
void append_unsigned(std::string& text, uint64_t part) { text += std::to_string(part); }

std::string quote(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  std::string quoted = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '\\') {
      quoted += "\\\\";
    } else if (byte >= ' ' && byte <= '~' && byte != '"') {
      quoted += character;
    } else {
      quoted += {'\\', kHexDigits[byte / 16], kHexDigits[byte % 16]};
    }
  }
  return quoted + '"';
}

}  // namespace sf
