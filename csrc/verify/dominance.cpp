#include "verify/dominance.h"

#include <vector>

#include "verify/message.h"

namespace sf::verifier {
namespace {

constexpr uint32_t kNoBlock = UINT32_MAX;
using Edges = std::vector<std::vector<uint32_t>>;

// The blocks that block 0 reaches, each before all that it alone leads to.
std::vector<uint32_t> reverse_postorder(const Edges& successors) {
  std::vector<uint32_t> order;
  std::vector<uint32_t> followed(successors.size(), kNoBlock);
  std::vector<uint32_t> path = {0};
  followed[0] = 0;
  while (!path.empty()) {
    const uint32_t block = path.back();
    if (followed[block] == successors[block].size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const uint32_t next = successors[block][followed[block]++];
               followed[next] == kNoBlock) {
      followed[next] = 0;
      path.push_back(next);
    }
  }
  return {order.rbegin(), order.rend()};
}

// The immediate dominator of each block, by the iteration of Cooper, Harvey and Kennedy. Blocks go
// by their positions in `order`.
std::vector<uint32_t> dominators(const Edges& successors, const std::vector<uint32_t>& order) {
  std::vector<uint32_t> position(successors.size());
  for (uint32_t i = 0; i < order.size(); ++i) position[order[i]] = i;
  std::vector<uint32_t> parent(order.size(), kNoBlock);
  parent[0] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t from = 0; from < order.size(); ++from) {
      for (const uint32_t successor : successors[order[from]]) {
        uint32_t& current = parent[position[successor]];
        uint32_t common = from;
        for (uint32_t other = current; other != kNoBlock && other != common;) {
          uint32_t& deeper = other > common ? other : common;
          deeper = parent[deeper];
        }
        changed |= std::exchange(current, common) != common;
      }
    }
  }
  return parent;
}

}  // namespace

void Dominance::add_flow_graphs(OpId op) {
  SmallVector<BlockId> region;
  for (const BlockId block : module_.blocks_of(op)) {
    region.push_back(block);
    const BlockId next = module_.blocks[block].next;
    if (next && module_.blocks[next].region == module_.blocks[block].region) continue;
    if (region.size() > 1) add_flow_graph(region);
    region.clear();
  }
}

void Dominance::add_flow_graph(std::span<const BlockId> blocks) {
  Edges successors(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const OpId last = module_.blocks[blocks[i]].last_op;
    for (const uint32_t successor : module_.signature(last).successors) {
      if (successor < blocks.size()) successors[i].push_back(successor);
    }
    nodes_[blocks[i]] = {};
    define(module_.blocks[blocks[i]].arguments, blocks[i]);
  }
  const std::vector<uint32_t> order = reverse_postorder(successors);
  const std::vector<uint32_t> parent = dominators(successors, order);

  // A dominator comes before what it dominates, so two sweeps number the tree.
  std::vector<uint32_t> size(order.size(), 1);
  for (size_t i = order.size() - 1; i > 0; --i) size[parent[i]] += size[i];
  std::vector<uint32_t> next_free(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t first = next_free[parent[i]];
    next_free[parent[i]] += size[i];
    next_free[i] = first + 1;
    nodes_[blocks[order[i]]] = {first, first + size[i]};
  }
}

void Dominance::check_slowly(UseId use) const {
  const ValueId value = module_.uses[use].value;
  const OpId user = module_.uses[use].user;
  const uint32_t mark = marks_[value];
  const BlockId home_id =
      (mark & kInFlowGraph) != 0 ? BlockId{mark & ~kInFlowGraph} : module_.block_of(value);
  const Block& home = module_.blocks[home_id];

  // The block of the value's region in which the use lies, however deep.
  BlockId block = module_.ops[user].parent;
  const Node* innermost = nodes_.find(block);
  while (module_.blocks[block].owner != home.owner || module_.blocks[block].region != home.region) {
    const OpId owner = module_.blocks[block].owner;
    if (is_isolated(module_.ops[owner].kind)) {
      if (mark == 0) refuse_order(use);
      fail(module_, user, kUnlabelled,
           "operand {} is defined outside the {} around it, whose body can use only its own values",
           {module_.operand_index(use), module_.name_of(owner)});
    }
    block = module_.ops[owner].parent;
    if (const Node* node = nodes_.find(block); innermost == nullptr) innermost = node;
  }
  if (innermost != nullptr && innermost->end == 0) return;  // Anything goes in dead code.

  const OpKind holder = module_.ops[home.owner].kind;
  if (const Node* node = nodes_.find(home_id); node == nullptr) {
    // These regions are graphs, in which order does not count.
    if (holder == OpKind::kModule || holder == OpKind::kUnknown) return;
  } else if (block == home_id) {
    if (mark != 0) return;
  } else if (const Node* inner = nodes_.find(block); inner != nullptr) {
    if (node->first <= inner->first && inner->first < node->end) return;
  }
  refuse_order(use);
}

void Dominance::refuse_order(UseId use) const {
  fail(module_, module_.uses[use].user, kUnlabelled,
       "the definition of operand {} does not dominate this use; it must come first on every path",
       {module_.operand_index(use)});
}

}  // namespace sf::verifier
