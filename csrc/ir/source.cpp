#include "ir/source.h"

#include <algorithm>

namespace sf {

uint32_t hash_of(const Location& location) {
  Hasher hasher;
  hasher.add(location.line, location.column).add(location.end_line, location.end_column);
  hasher.add(static_cast<uint32_t>(location.kind), location.metadata.index);
  return hasher.add(location.text).add(location.children).finish();
}

bool same(const Location& a, const Location& b) {
  return a.kind == b.kind && a.line == b.line && a.column == b.column && a.end_line == b.end_line &&
         a.end_column == b.end_column && a.metadata == b.metadata && a.text == b.text &&
         same(a.children, b.children);
}

Location kept(const Location& location, Arena& arena) {
  Location copy = location;
  copy.text = arena.keep(location.text);
  copy.children = arena.keep(location.children);
  return copy;
}

Position position_in(std::string_view text, Offset offset) {
  if (offset.bytes > text.size()) return {};
  const std::string_view before = text.substr(0, offset.bytes);
  const size_t start = before.rfind('\n') + 1;  // Wraps to 0 on the first line.
  const size_t end = std::min(text.find_first_of("\r\n", offset.bytes), text.size());
  return {static_cast<uint32_t>(std::ranges::count(before, '\n') + 1),
          static_cast<uint32_t>(before.size() - start + 1), text.substr(start, end - start)};
}

}  // namespace sf
