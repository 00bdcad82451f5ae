// The rule of a reshape. Both shapes are consumed from major to minor, and share what they can:
// 12x5 to 3x20 is `([ij, k])->([i, jk]) {i=3, j=4, k=5}`.
#include <numeric>

#include "factor/rule_families.h"

namespace sf {
namespace {

class Side {
 public:
  Side(RuleBuilder& rule, uint32_t tensor) : rule_(rule), tensor_(tensor) { load(); }

  bool done() const { return dim_ == rule_.rank(tensor_); }
  bool at_unit_dim() const { return !done() && rest_ == 1; }
  int64_t rest() const { return rest_; }    // Of the current dimension; 1 when done.
  int64_t total() const { return total_; }  // The product of all that has been consumed.

  // Puts the newest factor on the current dimension.
  void consume(int64_t amount) {
    rule_.on(tensor_, dim_);
    total_ *= amount;
    rest_ /= amount;
    if (rest_ == 1 && !done()) {
      ++dim_;
      load();
    }
  }

 private:
  void load() { rest_ = done() ? 1 : rule_.size(tensor_, dim_); }

  RuleBuilder& rule_;
  uint32_t tensor_;
  int64_t dim_ = 0;
  int64_t rest_ = 1;
  int64_t total_ = 1;
};

// False for no elements, a dynamic size, or more elements than an int64_t can count.
bool has_countable_elements(RuleBuilder& rule, uint32_t tensor) {
  int64_t count = 1;
  for (int64_t dim = 0; dim < rule.rank(tensor); ++dim) {
    const int64_t size = rule.size(tensor, dim);
    if (size <= 0 || count > INT64_MAX / size) return false;
    count *= size;
  }
  return true;
}

int64_t catch_up_size(const Side& behind, const Side& ahead) {
  const int64_t gap = ahead.total() / behind.total();
  if (ahead.total() % behind.total() == 0 && behind.rest() % gap == 0) return gap;
  const int64_t common = std::gcd(behind.rest(), ahead.rest());
  return behind.rest() > common ? behind.rest() / common : behind.rest();
}

}  // namespace

bool add_reshape_factors(RuleBuilder& rule) {
  using enum FactorKind;
  if (!has_countable_elements(rule, 0) || !has_countable_elements(rule, 1)) return false;
  Side operand(rule, 0);
  Side result(rule, 1);
  while (!(operand.done() && result.done()) && !rule.misfit()) {
    if (operand.at_unit_dim() || result.at_unit_dim()) {
      rule.factor(1, kNeedReplication);
      (operand.at_unit_dim() ? operand : result).consume(1);
    } else if (operand.total() == result.total()) {
      const int64_t common = std::gcd(operand.rest(), result.rest());
      rule.factor(common > 1 ? common : operand.rest(), common > 1 ? kPlain : kPermutation);
      for (Side* side : {&operand, &result}) side->consume(common > 1 ? common : side->rest());
    } else {
      Side& behind = operand.total() < result.total() ? operand : result;
      const int64_t size = catch_up_size(behind, &behind == &operand ? result : operand);
      rule.factor(size, kNeedReplication);
      behind.consume(size);
    }
  }
  return true;
}

}  // namespace sf
