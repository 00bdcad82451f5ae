// What a module has that its text does not show. Text and history together restore it exactly.
#pragma once

#include <cstdint>

#include "ir/module.h"

namespace sf {

// Pickles hold these lists, so their meaning is fixed. All go through the ops outer-first, from the
// root; an op's block arguments come right after it and its results.
struct History {
  // Two numbers for each op and block argument: its offset in the source, and 1 if it had a `loc`.
  FlatVector<uint32_t> sites;
  // The uses, numbered as they are met, in an order of attaching them that gives each value's list.
  FlatVector<uint32_t> uses;
  // A reduction kind can outlive the last unreduced axis: unprinted, but still compared. Two
  // numbers for each such value: its position among the values that have a sharding, and its kind.
  FlatVector<uint32_t> reductions;
};

History history_of(const Module& module);

// For a module parsed from the generic text, with locations, of the one that had this history.
// `original` becomes its source.
void restore_history(Module& module, SourceText original, const History& history);

}  // namespace sf
