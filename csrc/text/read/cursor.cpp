#include "text/read/cursor.h"

#include <algorithm>

#include "text/syntax/format.h"
#include "text/syntax/hex.h"
#include "text/syntax/nesting.h"

namespace sf::text {
namespace {

constexpr std::string_view kOpeners = "<[({";
constexpr std::string_view kClosers = ">])}";

// The length of the first token of `text`, which is not empty.
size_t token_size(std::string_view text) {
  size_t size = 1;
  if (is_in_word(text[0])) {
    while (size < text.size() && is_in_word(text[size])) ++size;
  }
  return text.starts_with("->") ? 2 : size;
}

}  // namespace

std::string shown(std::string_view text) {
  constexpr size_t kMostBytes = 80;
  std::string safe = "'";
  for (const char c : text.substr(0, kMostBytes)) {
    if (c >= ' ' && c <= '~') {
      safe += c;
    } else {
      safe += "\\00";
      encode_hex({&c, 1}, &safe[safe.size() - 2]);
    }
  }
  return safe + (text.size() > kMostBytes ? "...'" : "'");
}

void Cursor::skip_comments() {
  while (rest().starts_with("//")) {
    at_ = find_any<'\n', '\r'>(at_, end_);
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }
}

std::string_view Cursor::name_at(Offset offset) const {
  const char* sigil = begin_ + offset.bytes;
  return between(sigil, end_of_name(sigil + 1, end_));
}

void Cursor::fail_expected(std::string_view what) const {
  if (at_end()) {
    throw Error(offset_of(token_end_), "expected ", what,
                ", but the text ends here; is it cut off?");
  }
  std::string_view found = rest().substr(0, token_size(rest()));
  if (std::string_view("%#!^@").find(*at_) != std::string_view::npos) found = name_at(offset());
  if (*at_ == '"') {
    const char* close = find_any<'"', '\n'>(at_ + 1, end_);
    found = between(at_, close != end_ && *close == '"' ? close + 1 : close);
  }
  throw Error(offset(), "expected ", what, ", but found ", shown(found));
}

void Cursor::fail_expected_text(std::string_view text) const { fail_expected(shown(text)); }

std::string_view Cursor::word(std::string_view what) {
  const std::string_view found = peek_word();
  if (found.empty()) fail_expected(what);
  advance(found.size());
  return found;
}

int Cursor::one_of(std::string_view words) {
  const char* start = token_end_;
  const bool is_named = peek() == '"' || is_letter(peek());
  const int position = is_named ? position_of_word(words, word_or_string("")) : -1;
  if (position >= 0) return position;
  move_to(start);
  std::string choices = "one of ";
  for (const char c : words) choices += c == ' ' ? ", " : std::string(1, c);
  fail_expected(choices);
}

std::string_view Cursor::take_tokens(std::string_view text) {
  while (!text.empty()) {
    const size_t size = is_blank(text[0]) ? 1 : token_size(text);
    const std::string_view token = text.substr(0, size);
    text.remove_prefix(size);
    if (is_blank(token[0])) continue;
    if (peek() != token[0] || (size > 1 && !rest().starts_with(token))) return token;
    if (is_letter(token[0]) && at_ + size != end_ && is_in_word(at_[size])) return token;
    advance(size);
  }
  return {};
}

bool Cursor::accept_tokens(std::string_view text) {
  const char* start = at_;
  const char* last_end = token_end_;
  if (take_tokens(text).empty()) return true;
  at_ = start;
  token_end_ = last_end;
  return false;
}

const char* Cursor::end_of_string(const char* at, std::string* unescaped) const {
  const char* opening = at - 1;
  while (true) {
    const char* stop = find_any<'"', '\\', '\n', '\v', '\f'>(at, end_);
    if (unescaped != nullptr) unescaped->append(at, stop);
    if (stop != end_ && *stop == '"') return stop;
    if (stop == end_ || *stop != '\\' || stop + 1 == end_) {
      throw Error(offset_of(opening), "this string is not closed before the end of the ",
                  end_ - stop <= 1 ? "text; is it cut off?" : "line");
    }
    char byte = stop[1];
    at = stop + 2;
    if (byte == 'n' || byte == 't') {
      byte = byte == 'n' ? '\n' : '\t';
    } else if (byte != '"' && byte != '\\' && (at++ == end_ || !decode_hex({stop + 1, 2}, &byte))) {
      throw Error(offset_of(stop), "unknown escape ", shown({stop, 2}),
                  R"(; a string may hold \", \\, \n, \t, or \ and two hexadecimal digits)");
    }
    if (unescaped != nullptr) *unescaped += byte;
  }
}

std::string_view Cursor::string() {
  if (peek() != '"') fail_expected("a string");
  const char* first = at_ + 1;
  const char* close = find_any<'"', '\\', '\n', '\v', '\f'>(first, end_);
  std::string_view text = between(first, close);
  if (close == end_ || *close != '"') {
    std::string unescaped;
    close = end_of_string(first, &unescaped);
    text = unescaped_.keep(unescaped);
  }
  move_to(close + 1);
  return text;
}

std::string_view Cursor::word_or_string(std::string_view what) {
  return peek() == '"' ? string() : word(what);
}

std::string_view Cursor::symbol() {
  if (peek() != '@' || at_ + 1 == end_ || (at_[1] != '"' && !is_letter(at_[1]))) {
    fail_expected("a symbol, as @name");
  }
  ++at_;
  return word_or_string("");
}

Number Cursor::number() {
  Number number{.offset = offset()};
  number.negative = accept('-');
  if (!is_digit(peek())) fail_expected("a number");
  const char* at = at_;
  const auto skip_digits = [&] {
    while (at != end_ && is_digit(*at)) ++at;
  };
  if (rest().starts_with("0x") && end_ - at > 2 && hex_value(at[2]) >= 0) {
    number.is_hexadecimal = true;
    for (at += 2; at != end_ && hex_value(*at) >= 0; ++at) {
      number.overflows |= (number.magnitude >> 60) != 0;
      number.magnitude = number.magnitude * 16 + static_cast<uint64_t>(hex_value(*at));
    }
  } else {
    for (; at != end_ && is_digit(*at); ++at) {
      const auto digit = static_cast<uint64_t>(*at - '0');
      if (number.magnitude >= UINT64_MAX / 10) [[unlikely]] {
        number.overflows |= number.magnitude > (UINT64_MAX - digit) / 10;
      }
      number.magnitude = number.magnitude * 10 + digit;
    }
    if (at != end_ && *at == '.') {
      number.is_float = true;
      ++at;
      skip_digits();
      if (end_ - at > 1 && (*at == 'e' || *at == 'E')) {
        const char* exponent = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
        if (exponent != end_ && is_digit(*exponent)) at = exponent;
        skip_digits();
      }
    }
  }
  number.digits = between(at_, at);
  move_to(at);
  return number;
}

int64_t Cursor::integer() {
  if (!at_number()) {
    if (accept("true")) return 1;
    if (accept("false")) return 0;
    fail_expected("an integer");
  }
  const Number found = number();
  if (found.is_float) {
    throw Error(found.offset, "expected an integer, but found ", shown(found.digits));
  }
  if (found.overflows || found.magnitude > uint64_t{INT64_MAX} + (found.negative ? 1 : 0)) {
    throw Error(found.offset, shown(found.digits), " does not fit in a signed 64-bit integer");
  }
  return static_cast<int64_t>(found.negative ? 0 - found.magnitude : found.magnitude);
}

std::string_view Cursor::bracketed_text(uint32_t depth_limit, bool has_comparisons) {
  const char* start = at_;
  if (peek() != '<' && peek() != '[') fail_expected_text("<");
  std::string closers;
  do {
    at_ = find_any<'<', '>', '[', ']', '(', ')', '{', '}', '"'>(at_, end_);
    const char c = peek();
    if (c == '"') {
      at_ = end_of_string(at_ + 1, nullptr);
    } else if ((c == '>' && at_[-1] == '-') ||
               (has_comparisons && (c == '<' || c == '>') && closers.ends_with(')'))) {
      // Not a bracket.
    } else if (const size_t kind = kOpeners.find(c); kind != std::string_view::npos) {
      if (closers.size() == depth_limit) fail_too_deep(offset(), depth_limit);
      closers += kClosers[kind];
    } else if (c == closers.back()) {
      closers.pop_back();
    } else {
      token_end_ = at_;
      fail_expected_text({&closers.back(), 1});
    }
    ++at_;
  } while (!closers.empty());
  const std::string_view text = between(start, at_);
  move_to(at_);
  return text;
}

}  // namespace sf::text
