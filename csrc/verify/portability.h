// What ties a module to one framework or back end: all that plain StableHLO does not define.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace sf {

struct Tie {
  enum class Kind : uint8_t { kOp, kAttribute, kCustomCall };

  Kind kind = Kind::kOp;
  std::string name;
  uint64_t count = 0;
  uint32_t first_line = 0;  // Zero if the op has no place in the text.
};

// One entry for each name, in the order of their first lines.
std::vector<Tie> find_ties(const Module& module);

}  // namespace sf
