// Ways to visit ops. A walk goes in program order, and doesn't recurse, so nesting costs no stack.
#pragma once

#include "ir/module.h"

namespace sf {

// The first op of `block` or of a later block of the same op.
inline OpId first_op_from(const Module& module, BlockId block) {
  for (; block; block = module.blocks[block].next) {
    if (const OpId op = module.blocks[block].first_op) return op;
  }
  return {};
}

// The op after `op` among those directly inside its parent op.
inline OpId next_sibling(const Module& module, OpId op) {
  const Op& links = module.ops[op];
  return links.next ? links.next : first_op_from(module, module.blocks[links.parent].next);
}

// Calls `enter` before the ops in an op's regions, and `leave` after them, for each op inside
// `root`. Either may erase the op that it is given or insert ops; those inserted after it are
// visited.
template <typename Enter, typename Leave>
void walk(const Module& module, OpId root, Enter enter, Leave leave) {
  OpId op = first_op_from(module, module.ops[root].first_block);
  while (op) {
    enter(op);
    if (module.ops[op].first_block && module.ops[op].kind != OpKind::kErased) [[unlikely]] {
      if (const OpId inner = first_op_from(module, module.ops[op].first_block)) {
        op = inner;
        continue;
      }
    }
    leave(op);
    OpId next = next_sibling(module, op);
    while (!next) {
      op = module.parent_op(op);
      if (op == root) return;
      leave(op);
      next = next_sibling(module, op);
    }
    op = next;
  }
}

template <typename Visit>
void walk_outer_first(const Module& module, OpId root, Visit visit) {
  walk(module, root, visit, [](OpId) {});
}

template <typename Visit>
void walk_inner_first(const Module& module, OpId root, Visit visit) {
  walk(module, root, [](OpId) {}, visit);
}

// Visits the ops whose kind `matches`, in no particular order, and not those added meanwhile.
// This is faster than a walk.
template <typename Matches, typename Visit>
void scan_ops(const Module& module, Matches matches, Visit visit) {
  uint32_t remaining = 0;
  for (size_t kind = 0; kind < kNumOpKinds; ++kind) {
    if (module.census[kind] != 0 && matches(static_cast<OpKind>(kind))) {
      remaining += module.census[kind];
    }
  }
  for (OpId op{0}; remaining != 0; ++op.index) {
    if (!matches(module.ops[op].kind)) continue;
    visit(op);
    --remaining;
  }
}

template <typename Visit>
void scan_ops_of_kind(const Module& module, OpKind kind, Visit visit) {
  scan_ops(module, [kind](OpKind other) { return other == kind; }, visit);
}

}  // namespace sf
