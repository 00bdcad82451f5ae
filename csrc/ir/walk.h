// Visits to the ops inside an op, in program order. None recurses, so nesting costs no stack.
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

}  // namespace sf
