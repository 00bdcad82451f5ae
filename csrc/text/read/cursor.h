// The parser's place in the text, and the tokens there. It always stands at the start of a token.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/arena.h"
#include "support/error.h"
#include "text/syntax/scan.h"

namespace sf::text {

struct Number {
  Offset offset;
  std::string_view digits;  // All but the sign.
  bool negative = false;
  bool is_float = false;
  bool is_hexadecimal = false;
  bool overflows = false;
  uint64_t magnitude = 0;  // Of an integer.
};

class Cursor {
 public:
  explicit Cursor(std::string_view text)
      : begin_(text.data()), end_(begin_ + text.size()), at_(begin_) {
    move_to(begin_);
  }

  bool at_end() const { return at_ == end_; }
  char peek() const { return at_ != end_ ? *at_ : '\0'; }
  const char* position() const { return at_; }
  const char* end() const { return end_; }
  std::string_view text() const { return between(begin_, end_); }
  std::string_view rest() const { return between(at_, end_); }
  // Before the blanks that follow it.
  const char* end_of_last_token() const { return token_end_; }
  Offset offset() const { return offset_of(at_); }
  Offset offset_of(const char* at) const { return {static_cast<uint32_t>(at - begin_)}; }
  // Whether the next token is `c`, with no blank before it.
  bool touches(char c) const { return at_ == token_end_ && peek() == c; }

  // To the first token at or after `at`.
  void move_to(const char* at) {
    token_end_ = at;
    while (at != end_ && is_blank(*at)) ++at;
    at_ = at;
    if (at != end_ && *at == '/') [[unlikely]] {
      skip_comments();
    }
  }
  void advance(size_t bytes) { move_to(at_ + bytes); }

  bool accept(char c) {
    if (peek() != c) return false;
    advance(1);
    return true;
  }
  void expect(char c) {
    if (!accept(c)) fail_expected_text({&c, 1});
  }

  // Takes `c` only if the token after it starts with `next`.
  bool accept_before(char c, char next) {
    const char* last_end = token_end_;
    if (!accept(c)) return false;
    if (peek() == next) return true;
    move_to(last_end);
    return false;
  }

  // Empty unless a keyword comes next.
  std::string_view peek_word() const {
    if (!is_letter(peek())) return {};
    const char* end = at_ + 1;
    while (end != end_ && is_in_word(*end)) ++end;
    return between(at_, end);
  }
  std::string_view word(std::string_view what);
  // Returns the position of the next keyword or string among `words`, which spaces separate.
  int one_of(std::string_view words);

  // `text` is one or more tokens. All of them are taken, or none.
  bool accept(std::string_view text) {
    text = trimmed(text);
    return text.empty() || (peek() == text[0] && (accept_as_written(text) || accept_tokens(text)));
  }
  void expect(std::string_view text) {
    if (!accept(text)) fail_expected_text(take_tokens(text));
  }

  // These return the unescaped text, which lasts as long as the cursor.
  std::string_view string();
  std::string_view word_or_string(std::string_view what);
  std::string_view symbol();  // `@name`

  bool at_number() const { return is_digit(peek()) || peek() == '-'; }
  Number number();
  int64_t integer();

  // From `<` or `[` to its partner, brackets and strings in between being balanced. With
  // `has_comparisons`, `<` and `>` are not brackets inside parentheses.
  std::string_view bracketed_text(uint32_t depth_limit, bool has_comparisons = false);

  // `item, item, ...`
  template <typename ReadItem>
  void commas(ReadItem read_item) {
    do {
      read_item();
    } while (accept(','));
  }
  // The same in brackets, where there may be none.
  template <typename ReadItem>
  void list(char open, char close, ReadItem read_item) {
    expect(open);
    if (accept(close)) return;
    commas(read_item);
    if (!accept(close)) fail_expected(concat("',' or '", close, '\''));
  }

  [[noreturn]] void fail_expected(std::string_view what) const;
  // The name at `offset` with its sigil, for a message.
  std::string_view name_at(Offset offset) const;

 private:
  static std::string_view trimmed(std::string_view text) {
    if (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    if (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  }
  // Text is nearly always spaced as it is printed.
  bool accept_as_written(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    const char* end = at_ + text.size();
    if (is_in_word(text.back()) && end != end_ && is_in_word(*end)) return false;
    move_to(end);
    return true;
  }
  bool accept_tokens(std::string_view text);
  void skip_comments();
  [[noreturn]] void fail_expected_text(std::string_view text) const;
  // Returns the token of `text` that is not there, or nothing.
  std::string_view take_tokens(std::string_view text);
  // The closing quote of the string whose text begins at `at`. Adds the text to `unescaped`.
  const char* end_of_string(const char* at, std::string* unescaped) const;

  const char* begin_;
  const char* end_;
  const char* at_;
  const char* token_end_ = nullptr;
  Arena unescaped_;
};

// At most a line's worth of `text` in single quotes, with every odd byte escaped.
std::string shown(std::string_view text);

}  // namespace sf::text
