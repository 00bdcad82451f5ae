// The functions behind op_rules.h, one for each family of ops.
#pragma once

#include <algorithm>
#include <string_view>

#include "factor/op_rules.h"
#include "factor/rule_builder.h"

namespace sf {

// One op whose rule is being built.
struct RuleSubject {
  const Tables& tables;
  const Signature& signature;
  RuleOptions options;
  // The one fact that a signature does not hold: a concatenate joins slices, or the body of a
  // scatter is a known reduction.
  bool special_case;

  std::span<const int64_t> ints(std::string_view name) const {
    return tables.find_ints(signature.attributes, name);
  }
  int64_t integer(std::string_view name, int64_t fallback = 0) const {
    return tables.find_integer(signature.attributes, name, fallback);
  }
  std::string_view text(std::string_view name) const {
    return tables.find_text(signature.attributes, name);
  }
  NamedAttrs fields(std::string_view name) const {
    return tables.find_fields(signature.attributes, name);
  }
  // Of an attribute with one entry for each dimension, where absent means all ones.
  bool is_one(std::string_view name, int64_t dim) const {
    const std::span<const int64_t> values = ints(name);
    return dim >= std::ssize(values) || values[static_cast<size_t>(dim)] == 1;
  }
  bool is_padded(int64_t dim) const;
};

inline bool has(std::span<const int64_t> dims, int64_t dim) {
  return std::ranges::find(dims, dim) != dims.end();
}

// Those that return a bool return false if the op has no rule.
bool add_elementwise_factors(RuleBuilder& rule, const RuleSubject& op);
void add_matrix_factors(RuleBuilder& rule);
void add_shortening_factors(RuleBuilder& rule);  // Nothing crosses a dimension that gets shorter.
bool add_reshape_factors(RuleBuilder& rule);
bool add_custom_call_factors(RuleBuilder& rule, const RuleSubject& op);
void add_dot_factors(RuleBuilder& rule, const RuleSubject& op);
void add_ragged_dot_factors(RuleBuilder& rule, const RuleSubject& op);
void add_triangular_solve_factors(RuleBuilder& rule, const RuleSubject& op);
void add_convolution_factors(RuleBuilder& rule, const RuleSubject& op);
void add_gather_factors(RuleBuilder& rule, const RuleSubject& op);
void add_scatter_factors(RuleBuilder& rule, const RuleSubject& op);
// For all the ops whose RuleKind is kSpecial.
bool add_special_factors(RuleBuilder& rule, const RuleSubject& op);

}  // namespace sf
