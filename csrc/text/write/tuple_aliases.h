// MLIR prints a tuple of more than 16 types as an alias: `!tuple`, `!tuple1` and so on. Few modules
// have one, so this is a pass over the finished text and the printer need not know.
#pragma once

#include <string_view>

#include "ir/tables.h"

namespace sf::text {

bool has_long_tuples(const Tables& tables);

FlatVector<char> alias_long_tuples(std::string_view printed);

}  // namespace sf::text
