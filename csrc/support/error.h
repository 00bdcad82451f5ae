// The one exception for bad input. `assert` is for our own bugs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace sf {

// A byte offset in the module's source text. Line and column are worked out only on failure.
struct Offset {
  static constexpr uint32_t kNowhere = UINT32_MAX;
  uint32_t bytes = kNowhere;
};

void append_part(std::string& text, std::string_view part);
void append_part(std::string& text, char part);
void append_signed(std::string& text, int64_t part);
void append_unsigned(std::string& text, uint64_t part);
template <std::integral T>
void append_part(std::string& text, T part) {
  if constexpr (std::signed_integral<T>) {
    append_signed(text, part);
  } else {
    append_unsigned(text, part);
  }
}

// Joins strings, characters and integers.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

// Returns `text` in double quotes, escaped as MLIR does, so no control character survives.
std::string quote(std::string_view text);

// The cause says what was found and what would fit, in the user's names.
class Error : public std::exception {
 public:
  explicit Error(std::string cause) : cause_(std::move(cause)) {}
  template <typename... Parts>
  explicit Error(Offset offset, const Parts&... parts)
      : offset_(offset), cause_(concat(parts...)) {}

  const char* what() const noexcept override { return cause_.c_str(); }
  const std::string& cause() const { return cause_; }
  Offset offset() const { return offset_; }

 private:
  Offset offset_;
  std::string cause_;
};

}  // namespace sf
