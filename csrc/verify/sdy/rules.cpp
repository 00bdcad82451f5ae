// An op's sharding rule, against its types. Sizes are not compared: built-in rules depart from
// them.
#include "text/syntax/factors.h"
#include "verify/sdy/checker.h"

namespace sf::verifier {
namespace {

constexpr uint32_t kUnused = UINT32_MAX;

std::string factor_name(uint32_t factor) {
  constexpr uint32_t kLast = text::kLastLetteredFactor;
  return factor <= kLast ? concat(static_cast<char>('i' + factor)) : concat("z_", factor - kLast);
}

}  // namespace

void SdyChecker::check_rule(OpId op) {
  const Rule& rule = module_.rules[module_.ops[op].rule];
  const Signature& signature = module_.signature(op);
  const Place place{op};
  if (signature.operands.empty() || signature.results.empty()) {
    refuse(place, "only an op with operands and results can have a sharding rule");
  }
  if (rule.num_operands != signature.operands.size() ||
      rule.num_results() != signature.results.size()) {
    refuse(place, "the sharding rule maps {} operands and {} results, but the op has {} and {}",
           {rule.num_operands, rule.num_results(), signature.operands.size(),
            signature.results.size()});
  }

  SmallVector<uint32_t, 16> last_tensor(rule.factors.size(), kUnused);
  for (uint32_t tensor = 0; tensor < rule.num_tensors(); ++tensor) {
    const bool is_result = tensor >= rule.num_operands;
    const char* role = is_result ? "result" : "operand";
    const uint32_t index = is_result ? tensor - rule.num_operands : tensor;
    const Type& type = module_.types[(is_result ? signature.results : signature.operands)[index]];
    if (!type.has_static_shape()) {
      refuse(place, "a sharding rule needs tensors of static shape, but {} {} is {}",
             {role, index, type});
    }
    if (rule.rank(tensor) != type.rank()) {
      refuse(place, "the sharding rule gives {} {} rank {}, but it is {}",
             {role, index, rule.rank(tensor), type});
    }
    for (uint32_t d = 0; d < type.rank(); ++d) {
      const auto factors = rule.factors_of(tensor, d);
      if (factors.empty()) {
        refuse(place, "the sharding rule gives dimension {} of {} {} no factor", {d, role, index});
      }
      for (const uint32_t factor : factors) {
        const char* problem = nullptr;
        if (factor >= rule.factors.size()) {
          problem = "has no size";
        } else if (std::exchange(last_tensor[factor], tensor) == tensor) {
          problem = "occurs twice";
        } else if (factors.size() > 1 && rule.factors[factor].size == 1) {
          problem = "has size 1 and shares a dimension";
        } else if (is_result && rule.factors[factor].kind == FactorKind::kReduction) {
          problem = "is a reduction factor, which no result can have";
        }
        if (problem != nullptr) {
          refuse(place, "in the sharding rule of {} {}, factor {} {}",
                 {role, index, factor_name(factor), problem});
        }
      }
    }
  }
  for (uint32_t factor = 0; factor < last_tensor.size(); ++factor) {
    if (last_tensor[factor] != kUnused) continue;
    refuse(place, "factor {} of the sharding rule is on no operand or result",
           {factor_name(factor)});
  }
  seen_signatures_[module_.ops[op].signature].rule = module_.ops[op].rule;
}

}  // namespace sf::verifier
