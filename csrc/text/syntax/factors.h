// The words in shardings and sharding rules.
#pragma once

#include <cstdint>
#include <string_view>

#include "sharding/rule.h"

namespace sf::text {

// In the order of `Reduction`.
inline constexpr std::string_view kReductions = "sum max min";

// Factors are named i to z, and then z_1, z_2 and so on.
inline constexpr uint32_t kLastLetteredFactor = 'z' - 'i';

// `reduction={i, j}` and its like.
struct FactorSet {
  std::string_view keyword;
  FactorKind kind;  // kPlain for the blocked factors, which may be of any kind.

  bool holds(const Factor& factor) const {
    return kind == FactorKind::kPlain ? factor.blocked : factor.kind == kind;
  }
};
inline constexpr FactorSet kFactorSets[] = {{"reduction", FactorKind::kReduction},
                                            {"need_replication", FactorKind::kNeedReplication},
                                            {"permutation", FactorKind::kPermutation},
                                            {"blocked_propagation", FactorKind::kPlain}};

}  // namespace sf::text
