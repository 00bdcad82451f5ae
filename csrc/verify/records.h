// What makes a type or an attribute well formed, wherever it stands.
#pragma once

#include "ir/module.h"

namespace sf::verifier {

// Checks every type, attribute and mesh in the module's tables, and blames the first op that
// mentions a bad one.
void check_records(const Module& module);

}  // namespace sf::verifier
