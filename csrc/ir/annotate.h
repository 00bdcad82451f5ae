// Sets one attribute in many places at once.
#pragma once

#include <span>
#include <string_view>

#include "ir/module.h"

namespace sf {

template <typename Place>
struct Annotation {
  Place place;
  AttrId value;
};

// Erased ops are skipped.
void annotate(Module& module, std::string_view name, std::span<const Annotation<OpId>> ops);
// Values that are not an argument or a result of a live function are skipped.
void annotate(Module& module, std::string_view name, std::span<const Annotation<ValueId>> values);

}  // namespace sf
