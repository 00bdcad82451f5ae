// The calls in each function, so that passes about calls need not walk the ops between them.
#pragma once

#include <cstdint>
#include <span>

#include "ir/symbols.h"

namespace sf {

class CallGraph {
 public:
  CallGraph(const Module& module, const Symbols& symbols);

  // In program order. The span lasts until the next `set_calls`.
  std::span<const OpId> calls_in(OpId function) const {
    const Entry& entry = entries_[module_->ops[function].symbol];
    return calls_.span().subspan(entry.first_call, entry.num_calls);
  }
  // For a function that is new, or whose calls have been added to or erased.
  void set_calls(OpId function, std::span<const OpId> calls);
  void rescan(OpId function);

  // The order in which a depth-first search from each function in turn finishes them.
  FlatVector<OpId> callee_first_order() const;

 private:
  struct Entry {
    uint32_t first_call = 0;
    uint32_t num_calls = 0;
  };

  const Module* module_;
  const Symbols* symbols_;
  Store<StringId, Entry> entries_;
  FlatVector<OpId> calls_;
};

// In module order.
FlatVector<OpId> functions_of(const Module& module);

}  // namespace sf
