#include "propagation/callers.h"

#include <algorithm>

namespace sf {
namespace {

// Not program order: first the calls directly in a region, then the regions of its ops, last first.
void append_calls_by_region(const Module& module, OpId function, FlatVector<OpId>& calls) {
  SmallVector<BlockId> regions{module.ops[function].first_block};
  while (!regions.empty()) {
    const BlockId entry = regions.pop_back();
    const uint32_t region = module.blocks[entry].region;
    for (BlockId block = entry; block && module.blocks[block].region == region;
         block = module.blocks[block].next) {
      for (const OpId op : module.ops_in(block)) {
        if (module.ops[op].kind == OpKind::kCall) calls.push_back(op);
        uint32_t last_region = UINT32_MAX;
        for (const BlockId inner : module.blocks_of(op)) {
          if (module.blocks[inner].region != last_region) regions.push_back(inner);
          last_region = module.blocks[inner].region;
        }
      }
    }
  }
}

}  // namespace

Callers::Callers(const Module& module, const CallGraph& call_graph) : module_(module) {
  const FlatVector<OpId> functions = functions_of(module);
  FlatVector<OpId> calls;
  for (const OpId function : functions) calls.append(call_graph.calls_in(function));
  if (calls.empty()) return;

  ranges_.items().resize(module.strings.size());
  bool order_matters = false;
  for (const OpId call : calls) order_matters |= ++ranges_[module.ops[call].symbol].count > 1;
  if (order_matters) {
    calls.clear();
    for (const OpId function : functions) append_calls_by_region(module, function, calls);
  }

  uint32_t total = 0;
  for (const OpId function : functions) {
    Range& range = ranges_[module.ops[function].symbol];
    range.first = total;
    total += std::exchange(range.count, 0);
  }
  calls_.resize(total);
  for (const OpId call : calls) {
    Range& range = ranges_[module.ops[call].symbol];
    calls_[range.first + range.count++] = call;
  }
}

}  // namespace sf
