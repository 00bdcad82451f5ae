#include "text/read/metadata.h"

#include <algorithm>

#include "text/syntax/hex.h"

namespace sf::text {
namespace {

// Returns the digits, which stay in the source text.
std::string_view read_blob(Cursor& in) {
  constexpr size_t kAlignmentDigits = 8;
  const Offset offset = in.offset();
  const char* start = in.position();
  in.string();
  const std::string_view text = between(start + 1, in.end_of_last_token() - 1);
  const std::string_view digits = text.substr(text.starts_with("0x") ? 2 : text.size());
  if (digits.size() < kAlignmentDigits || digits.size() % 2 != 0 ||
      std::ranges::any_of(digits, [](char digit) { return hex_value(digit) < 0; })) {
    throw Error(offset, "a resource is \"0x\" and then two hexadecimal digits a byte, ",
                "starting with four bytes of alignment");
  }
  return digits;
}

}  // namespace

void read_metadata(Cursor& in, Strings& strings, Source& source) {
  const auto entries = [&](auto read_value) {
    in.list('{', '}', [&] {
      const std::string_view key = in.word_or_string("a name");
      in.expect(':');
      read_value(key);
    });
  };
  const auto section = [&] {
    const bool of_dialects = in.one_of("dialect_resources external_resources") == 0;
    in.expect(':');
    entries([&](std::string_view owner) {
      entries([&](std::string_view name) {
        if (of_dialects && owner == "builtin") {
          source.resources.push_back({strings.intern(name), read_blob(in)});
        } else {
          in.word_or_string("a string, true or false");
        }
      });
    });
  };
  in.expect("{-#");
  if (in.peek() != '#') in.commas(section);
  in.expect("#-}");
}

}  // namespace sf::text
