// `<([i, k], [k, j])->([i, j]) {i=8, j=16, k=32} reduction={k}, custom>`
#include <charconv>

#include "text/read/reader.h"
#include "text/syntax/factors.h"

namespace sf::text {
namespace {

using IndexList = SmallVector<uint32_t, 16>;

// Appends the factors of a word such as `ijz_1`.
void read_factors(Cursor& in, IndexList& into) {
  const std::string_view word = in.peek_word();
  const auto fail = [&] { in.fail_expected("factors, named i to z and then z_1, z_2 and so on"); };
  if (word.empty()) fail();
  const char* end = word.data() + word.size();
  for (const char* at = word.data(); at != end;) {
    if (*at < 'i' || *at > 'z') fail();
    auto index = static_cast<uint32_t>(*at++ - 'i');
    if (index == kLastLetteredFactor && at != end && *at == '_') {
      int32_t beyond = 0;
      const std::from_chars_result read = std::from_chars(at + 1, end, beyond);
      if (read.ec != std::errc() || at[1] == '0') fail();
      index += static_cast<uint32_t>(beyond);
      at = read.ptr;
    }
    into.push_back(index);
  }
  in.advance(word.size());
}

uint32_t read_factor(Cursor& in) {
  const Offset offset = in.offset();
  IndexList factors;
  read_factors(in, factors);
  if (factors.size() != 1) throw Error(offset, "expected one factor, but found ", factors.size());
  return factors[0];
}

void read_factor_set(Cursor& in, const FactorSet& set, std::span<Factor> factors) {
  int64_t last = -1;
  in.list('{', '}', [&] {
    const Offset offset = in.offset();
    const std::string name = shown(in.peek_word());
    const uint32_t index = read_factor(in);
    if (index >= factors.size()) throw Error(offset, "the factor ", name, " has no size");
    if (index <= std::exchange(last, index)) {
      throw Error(offset, "the factors of ", set.keyword, " must be in order, each once; ", name,
                  " is not");
    }
    if (set.kind == FactorKind::kPlain) {
      factors[index].blocked = true;
    } else if (std::exchange(factors[index].kind, set.kind) != FactorKind::kPlain) {
      throw Error(offset, "the factor ", name,
                  " can be in only one of reduction, need_replication and permutation");
    }
  });
}

}  // namespace

RuleId Reader::rule() {
  return cached(rules_, [&] { return new_rule(); });
}

RuleId Reader::new_rule() {
  IndexList tensor_starts{0};
  IndexList dim_starts{0};
  IndexList dim_factors;
  const auto tensors = [&] {
    in.expect('(');
    in.commas([&] {
      heartbeat.tick();
      in.list('[', ']', [&] {
        check_count(dim_starts.size() - tensor_starts.back(), limits_.rank, "rank");
        read_factors(in, dim_factors);
        dim_starts.push_back(dim_factors.size());
      });
      tensor_starts.push_back(dim_starts.size() - 1);
    });
    in.expect(')');
  };
  in.expect('<');
  tensors();
  const uint32_t num_operands = tensor_starts.size() - 1;
  in.expect("->");
  tensors();

  SmallVector<Factor> factors;
  if (in.peek() == '{') {
    in.list('{', '}', [&] {
      const Offset offset = in.offset();
      if (read_factor(in) != factors.size()) {
        throw Error(offset, "the sizes of the factors must be in order: i, j, k and so on");
      }
      in.expect('=');
      factors.push_back({.size = in.integer()});
    });
  }
  for (const FactorSet& set : kFactorSets) {
    if (!in.accept(set.keyword)) continue;
    in.expect('=');
    read_factor_set(in, set, {factors.data(), factors.size()});
  }
  const bool custom = in.accept(',');
  in.expect(custom ? "custom>" : ">");
  return tables_.rules.intern(
      {factors, tensor_starts, dim_starts, dim_factors, num_operands, custom});
}

}  // namespace sf::text
