// What a module has that its text does not show. Text and history together restore it exactly.
//
// Pickles hold these lists, so their meaning is fixed. Both go through the ops outer-first, from
// the root; an op's block arguments come right after it.
#pragma once

#include <cstdint>
#include <span>

#include "ir/module.h"

namespace sf {

// Two numbers for each op and block argument: its offset in the source, and 1 if it had a `loc`.
FlatVector<uint32_t> site_history(const Module& module);

// The uses, numbered as they are met, in an order of attaching them that gives each value's list.
FlatVector<uint32_t> use_history(const Module& module);

// For a module parsed from the generic text, with locations, of the one that had this history.
// `original` becomes its source.
void restore_history(Module& module, SourceText original, std::span<const uint32_t> sites,
                     std::span<const uint32_t> uses);

}  // namespace sf
