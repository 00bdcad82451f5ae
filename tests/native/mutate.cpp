#include "mutate.h"

#include <cctype>
#include <string_view>
#include <vector>

namespace sf::test {
namespace {

constexpr std::string_view kNumbers[] = {"0",
                                         "1",
                                         "2",
                                         "3",
                                         "4",
                                         "6",
                                         "-1",
                                         "?",
                                         "64",
                                         "2147483648",
                                         "4294967296",
                                         "4611686018427387904",
                                         "9223372036854775807",
                                         "-9223372036854775808"};

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

// Numbers, names with their sigil, and whatever a bracket opens, up to its partner.
std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  std::vector<size_t> open;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    const char first = text[start];
    end = start + 1;
    if (std::string_view("<[({").find(first) != std::string_view::npos) {
      open.push_back(start);
    } else if (std::string_view(">])}").find(first) != std::string_view::npos) {
      if (open.empty() || text[start - 1] == '-') continue;
      pieces.push_back(text.substr(open.back(), end - open.back()));
      open.pop_back();
    } else if (first != ' ' && first != '\n') {
      const bool after_size = first == 'x' && start > 0 && is_digit(text[start - 1]);
      const auto continues = is_digit(first) ? is_digit : is_in_name;
      while (!after_size && end < text.size() && continues(text[end])) ++end;
      pieces.push_back(text.substr(start, end - start));
    }
  }
  return pieces;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

}  // namespace

void mutate(std::string& text, std::minstd_rand& random) {
  const std::vector<std::string_view> pieces = pieces_of(text);
  if (pieces.empty()) return;
  const std::string_view piece = pieces[random() % pieces.size()];
  const auto at = static_cast<size_t>(piece.data() - text.data());
  const size_t line = text.rfind('\n', at) + 1;
  const size_t line_size = text.find('\n', at) - line + 1;

  // Another piece of the same sort: a value for a value, a list for a list.
  std::string other(kNumbers[random() % std::size(kNumbers)]);
  for (int tries = 0; tries < 50 && !is_digit(piece[0]); ++tries) {
    other = pieces[random() % pieces.size()];
    if (other[0] == piece[0] && other != piece) break;
  }

  switch (random() % 12) {
    case 0:
      text.erase(at, piece.size());
      break;
    case 1:
      text.erase(line, line_size);
      break;
    case 2:
      text.insert(text.rfind('\n', random() % text.size()) + 1, text.substr(line, line_size));
      break;
    case 3:
      text.insert(at, other + ", ");
      break;
    case 4:
    case 5:
    case 6:
      // Everywhere at once, so that types still agree. Long replacements would blow the text up.
      if (other.size() <= piece.size() + 32) text = replace_all(text, piece, other);
      break;
    default:
      text.replace(at, piece.size(), other);
  }
}

}  // namespace sf::test
