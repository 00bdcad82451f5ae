// Checks that each operand is defined before its use, and on this side of any isolated op.
#pragma once

#include "ir/module.h"
#include "support/flat_map.h"

namespace sf::verifier {

// The regions of such an op use no value from outside.
constexpr bool is_isolated(OpKind kind) {
  using enum OpKind;
  return kind == kModule || kind == kFunc || kind == kManualComputation ||
         kind == kNamedComputation || kind == kChloScan || kind == kAsyncStart;
}

// Follows a walk in program order. The parser has already confined each name to its region, so in
// a region of one block it is enough that the walk has passed the definition.
class Dominance {
 public:
  explicit Dominance(const Module& module) : module_(module), marks_(module.values.size()) {}

  void enter_isolated() { ++level_; }
  void leave_isolated() { --level_; }
  // For an op with a region of several blocks, before the walk enters it.
  void add_flow_graphs(OpId op);

  void define(IdRange<ValueId> values, BlockId block) {
    uint32_t mark = level_;
    if (!nodes_.empty()) [[unlikely]] {
      if (nodes_.find(block) != nullptr) mark = kInFlowGraph | block.index;
    }
    for (const ValueId value : values) marks_[value] = mark;
  }

  void check_operands(OpId op) const {
    for (const UseId use : module_.ops[op].operands()) {
      if (marks_[module_.uses[use].value] != level_) [[unlikely]] {
        check_slowly(use);
      }
    }
  }

 private:
  static constexpr uint32_t kInFlowGraph = 1U << 31;

  // A block's interval in its region's dominator tree; empty if the entry does not reach it.
  struct Node {
    uint32_t first = 0;
    uint32_t end = 0;
  };

  void add_flow_graph(std::span<const BlockId> blocks);
  void check_slowly(UseId use) const;
  [[noreturn]] void refuse_order(UseId use) const;

  const Module& module_;
  uint32_t level_ = 1;  // One more than the number of isolated ops around the walk.
  // Zero until the walk passes the definition; then its level, or its block if that has a node.
  Store<ValueId, uint32_t> marks_;
  FlatMap<BlockId, Node> nodes_;
};

}  // namespace sf::verifier
