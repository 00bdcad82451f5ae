// The calls to each function, in the order in which Shardy meets them.
#pragma once

#include <span>

#include "ir/call_graph.h"

namespace sf {

class Callers {
 public:
  Callers(const Module& module, const CallGraph& call_graph);

  std::span<const OpId> of(OpId function) const {
    const Range range = ranges_.get_or_default(module_.ops[function].symbol);
    return calls_.span().subspan(range.first, range.count);
  }

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  const Module& module_;
  Store<StringId, Range> ranges_;
  FlatVector<OpId> calls_;
};

}  // namespace sf
