// A module, or a part of one, to the text that MLIR prints for it.
#pragma once

#include <string>

#include "ir/module.h"
#include "support/control.h"

namespace sf {

struct PrintOptions {
  bool generic = false;
  bool locations = false;
};

// The text is all ASCII, unless an attribute or type of another dialect is not.
FlatVector<char> print(const Module& module, const PrintOptions& options, const Control& control);

std::string print_attribute(const Tables& tables, AttrId attribute);
std::string print_sharding(const Tables& tables, ShardingId sharding);  // `<@mesh, [{"x"}, {?}]>`
std::string print_rule(const Tables& tables, RuleId rule);              // `([i])->([i]) {i=8}`

}  // namespace sf
