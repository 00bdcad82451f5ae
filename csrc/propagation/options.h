// What can be set on propagation. The defaults are Shardy's.
#pragma once

#include <cstdint>

namespace sf {

enum class Strategies : uint8_t { kBasic, kAggressive, kBasicThenAggressive };

struct PropagationOptions {
  Strategies strategies = Strategies::kAggressive;
  bool op_priorities = true;
  bool conservative = false;
  bool keep_rules = false;
  // Adds the rules that XLA has and bare Shardy lacks: top-k, ragged dot, CHLO's elementwise ops.
  bool xla_rules = false;
  // Off, every visit is made and computed afresh. The result is the same; tests hold us to that.
  bool memoize = true;
};

}  // namespace sf
