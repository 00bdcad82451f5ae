#include "text/write/tuple_aliases.h"

#include <algorithm>

#include "text/read/cursor.h"
#include "text/write/output.h"

namespace sf::text {
namespace {

constexpr uint32_t kMostSpelledOut = 16;

// A bracket that is open inside a tuple, or a tuple's own.
struct Bracket {
  bool of_tuple;
  uint32_t start;
  uint32_t commas = 0;
};

Output& write_alias(Output& out, StringId tuple) {
  out << "!tuple";
  return tuple.index == 0 ? out : out << tuple.index;
}

// A string or a dialect's own syntax is one token here, since it must stay as it is.
std::string_view take_token(Cursor& in) {
  const char* start = in.position();
  if (in.peek() == '"') {
    in.string();
  } else if (in.peek() == '!' || in.peek() == '#') {
    in.advance(in.name_at(in.offset()).size());
    if (in.touches('<')) in.bracketed_text(UINT32_MAX);
  } else if (!in.accept("tuple<") && !in.accept("->")) {
    in.advance(std::max<size_t>(in.peek_word().size(), 1));
  }
  return between(start, in.end_of_last_token());
}

}  // namespace

bool has_long_tuples(const Tables& tables) {
  for (const TypeId id : tables.types.ids()) {
    const Type& type = tables.types[id];
    if (type.kind == TypeKind::kTuple && type.members.size() > kMostSpelledOut) return true;
  }
  return false;
}

FlatVector<char> alias_long_tuples(std::string_view printed) {
  Strings tuples;
  SmallVector<Bracket> open;
  Output body;
  for (Cursor in(printed); !in.at_end();) {
    const uint32_t start = body.size();
    const std::string_view token = take_token(in);
    body << token;
    if (token == "tuple<") {
      open.push_back({true, start});
    } else if (open.empty() || token.size() != 1) {
      // It neither opens nor closes anything that matters.
    } else if (token == ",") {
      ++open.back().commas;
    } else if (token.find_first_of("<([{") == 0) {
      open.push_back({false, start});
    } else if (token.find_first_of(">)]}") == 0) {
      const Bracket closed = open.pop_back();
      if (closed.of_tuple && closed.commas >= kMostSpelledOut) {
        const StringId tuple = tuples.intern(body.view().substr(closed.start));
        body.commit(body.view().data() + closed.start);
        write_alias(body, tuple);
      }
    }
    body << between(in.end_of_last_token(), in.position());
  }

  Output whole;
  for (const StringId tuple : tuples.ids()) {
    write_alias(whole, tuple) << " = " << tuples[tuple] << '\n';
  }
  return (whole << body.view()).take();
}

}  // namespace sf::text
