// An op's sharding rule: which dimensions of its operands and results belong together.
// A matrix product is `([i, k], [k, j])->([i, j]) {i=8, j=16, k=32} reduction={k}`.
#pragma once

#include <cstdint>
#include <span>

#include "support/interner.h"

namespace sf {

enum class FactorKind : uint8_t { kPlain, kReduction, kNeedReplication, kPermutation };

struct Factor {
  int64_t size = 1;
  FactorKind kind = FactorKind::kPlain;
  bool blocked = false;

  bool operator==(const Factor&) const = default;
};

// Tensors are the operands, then the results. Their dimensions are numbered in one sequence, and
// both `starts` lists end with the total.
struct Rule {
  std::span<const Factor> factors;
  std::span<const uint32_t> tensor_starts;  // For each tensor, its first dimension.
  std::span<const uint32_t> dim_starts;     // For each dimension, its first entry of `dim_factors`.
  std::span<const uint32_t> dim_factors;    // Factor numbers, major to minor within a dimension.
  uint32_t num_operands = 0;
  bool custom = false;

  uint32_t num_tensors() const { return static_cast<uint32_t>(tensor_starts.size()) - 1; }
  uint32_t num_results() const { return num_tensors() - num_operands; }
  bool has_compound_dim() const { return dim_factors.size() >= dim_starts.size(); }
  uint32_t rank(uint32_t tensor) const { return tensor_starts[tensor + 1] - tensor_starts[tensor]; }
  // The product of its factors. It may wrap, since nothing bounds the sizes in a rule.
  int64_t tensor_size(uint32_t tensor) const;
  std::span<const uint32_t> factors_of(uint32_t tensor, uint32_t dim) const {
    const uint32_t at = tensor_starts[tensor] + dim;
    return dim_factors.subspan(dim_starts[at], dim_starts[at + 1] - dim_starts[at]);
  }
};
using RuleId = Id<struct RuleTag>;

uint32_t hash_of(const Rule& rule);
bool same(const Rule& a, const Rule& b);
Rule kept(const Rule& rule, Arena& arena);

}  // namespace sf
