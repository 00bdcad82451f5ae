// A module, or a part of one, to the text that MLIR prints for it.
#pragma once

#include <span>
#include <string>

#include "ir/module.h"
#include "support/control.h"

namespace sf {

struct PrintOptions {
  bool generic = false;
  bool locations = false;
};

// The text is all ASCII, unless an attribute or type of another dialect is not. It is written
// into `room` if it fits there, which spares a copy to a caller that has its own kind of string.
FlatVector<char> print(const Module& module, const PrintOptions& options, const Control& control,
                       std::span<char> room = {});
// A little more than the module is likely to need.
size_t room_to_print(const Module& module, const PrintOptions& options);
bool is_ascii(std::string_view text);

std::string print_attribute(const Tables& tables, AttrId attribute);
std::string print_sharding(const Tables& tables, ShardingId sharding);  // `<@mesh, [{"x"}, {?}]>`
std::string print_rule(const Tables& tables, RuleId rule);              // `([i])->([i]) {i=8}`

}  // namespace sf
