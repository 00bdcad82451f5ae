#include "propagation/worklist.h"

#include "ir/homes.h"

namespace sf {

void Worklist::announce(ValueId value) {
  ++announcement_;
  const OpId owner = module_.values[value].owner;
  if (module_.ops[owner].kind == OpKind::kDataFlowEdge) {
    // The edge of a loop also holds the sharding of one argument in each of its regions.
    const ValueId input = module_.operand(owner, 0);
    const OpId loop = module_.defining_op(input);
    if (loop && module_.ops[loop].kind == OpKind::kWhile) {
      const uint32_t index = module_.ops[loop].results().position_of(input);
      for (const BlockId block : module_.blocks_of(loop)) {
        notify_readers(module_.blocks[block].arguments[index]);
      }
    }
  }
  notify(owner);
  notify_readers(value);
}

void Worklist::notify_readers(ValueId value) {
  for (const UseId use : module_.uses_of(value)) {
    const NodeId user = graph_.node_of[module_.uses[use].user];
    if (!graph_.nodes[user].is(Node::kRelays)) [[likely]] {
      if (user != running_) queue(user);
      continue;
    }
    relay(use);
    while (!leads_.empty()) {
      const Lead lead = leads_.pop_back();
      if (lead.value) {
        follow(lead.value);
      } else if (lead.use) {
        leads_.push_back({.use = module_.uses[lead.use].next});
        relay(lead.use);
      }
    }
  }
}

// A second look at a value would push nothing, and calls can lead in a circle.
void Worklist::follow(ValueId value) {
  const UseId first = module_.values[value].first_use;
  if (!first) return;
  const bool ends_here = module_.has_one_use(value) &&
                         module_.ops[module_.uses[first].user].kind == OpKind::kFuncDataFlowEdge;
  if (ends_here || std::exchange(followed_in_.grown_to(value), announcement_) != announcement_) {
    leads_.push_back({.use = first});
  }
}

// An operand of a named or manual computation queues that op, to no effect, and not its edge.
// That is Shardy's behaviour: an edge already passed sees the change only in the next sweep.
void Worklist::relay(UseId use) {
  using enum OpKind;
  const OpId user = module_.uses[use].user;
  const OpKind kind = module_.ops[user].kind;
  const uint32_t index = module_.operand_index(use);
  const bool returns = has_trait(kind, trait::kTerminator);
  const OpId op = returns ? module_.parent_op(user) : user;
  const Op& record = module_.ops[op];

  if (returns ? has_trait(record.kind, trait::kDataFlow)
              : kind == kWhile || kind == kOptimizationBarrier) {
    const OpId edge =
        index < record.num_results ? edge_of(module_, record.results()[index]) : OpId();
    notify(edge ? edge : op);
  } else if (kind == kFuncReturn && record.kind == kFunc && !callers_.of(op).empty()) {
    const std::span<const OpId> calls = callers_.of(op);
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      leads_.push_back({.value = module_.result(*call, index)});
    }
  } else if (kind == kCall) {
    leads_.push_back({.value = module_.arguments(symbols_.callee(op))[index]});
  } else {
    notify(op);
  }
}

}  // namespace sf
