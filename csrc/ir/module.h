// The flat IR: ops, values, uses and blocks live in arrays and name each other by id.
//
// Passes change a copy of a module. An id means the same in the copy, and is never used again after
// an erasure, so facts about one module can be applied to those that derive from it.
//
// These attributes are not in an op's signature, since they differ between ops that are otherwise
// alike:
//
//   `sdy.sharding` of an op with results           Value::sharding of each result
//   `sharding`, `out_sharding`, `out_shardings`    the same
//   `in_shardings`, as written                     Value::sharding of each block argument
//   `sdy.sharding` in `arg_attrs` and `res_attrs`  Value::sharding of the argument or result
//   `sdy.sharding_rule`                            Op::rule
//   `sym_name` of a function or mesh, `callee`     Op::symbol
//   `function_type`                                the types of the arguments and results
//
// A per-value list has no holes: all the values that it covers have a sharding, or none has. A list
// that covers no value (`sdy.sharding` on an op without results) stays in the signature.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "ir/op_kind.h"
#include "ir/source.h"
#include "ir/tables.h"
#include "support/flat_vector.h"

namespace sf {

using OpId = Id<struct OpTag>;
using ValueId = Id<struct ValueTag>;
using UseId = Id<struct UseTag>;
using BlockId = Id<struct BlockTag>;

// The results of a `func.func` stand for those of its type: they hold a type and a sharding, and
// have no uses. A declaration has a block that holds its arguments and no ops.
struct Op {
  SignatureId signature;
  OpKind kind : 8;
  uint32_t num_results : 24;
  uint32_t num_operands;
  UseId first_operand;
  ValueId first_result;
  OpId previous;
  OpId next;
  BlockId parent;
  BlockId first_block;
  StringId symbol;
  RuleId rule;
  SiteId site;

  IdRange<UseId> operands() const { return {first_operand, num_operands}; }
  IdRange<ValueId> results() const { return {first_result, num_results}; }
};
static_assert(sizeof(Op) == 48, "every pass scans these; rare facts go in side tables");

struct Value {
  TypeId type;
  ShardingId sharding;
  UseId first_use;
  OpId owner;  // The op that defines it, or that owns the block whose argument it is.
};

// One operand of one op. A value lists its uses newest first, as in MLIR. Propagation visits them
// in that order, so the order is part of the module although its text does not show it.
struct Use {
  ValueId value;
  OpId user;
  UseId previous;
  UseId next;
};

// All the blocks of an op form one chain, region by region. An empty region has none.
struct Block {
  OpId owner;
  BlockId next;
  uint32_t region = 0;
  OpId first_op;
  OpId last_op;
  IdRange<ValueId> arguments;
  SiteId first_argument_site;  // The sites of the arguments are consecutive.
};

// Follows the `next` links of a store. The current item may be changed or unlinked meanwhile.
template <typename IdT, typename T>
struct Chain {
  struct Iterator {
    const Store<IdT, T>* store;
    IdT current;
    IdT following;

    IdT operator*() const { return current; }
    Iterator& operator++() {
      current = following;
      if (current) following = (*store)[current].next;
      return *this;
    }
    bool operator==(const Iterator& other) const { return current == other.current; }
  };

  const Store<IdT, T>* store;
  IdT first;

  Iterator begin() const { return ++Iterator{store, {}, first}; }
  Iterator end() const { return {store, {}, {}}; }
};

struct Module : Tables {
  Store<OpId, Op> ops;
  Store<ValueId, Value> values;
  Store<UseId, Use> uses;
  Store<BlockId, Block> blocks;
  OpId root;  // The `builtin.module`, with one block.
  std::shared_ptr<const Source> source;
  // How many live ops there are of each kind, so that a pass can tell that it has nothing to do.
  std::array<uint32_t, kNumOpKinds> census{};

  // Reading.
  uint32_t count(OpKind kind) const { return census[static_cast<size_t>(kind)]; }
  const Signature& signature(OpId op) const { return signatures[ops[op].signature]; }
  NamedAttrs attributes(OpId op) const { return signature(op).attributes; }
  std::string_view name_of(OpId op) const;
  const Type& type_of(ValueId value) const { return types[values[value].type]; }
  ValueId operand(OpId op, uint32_t index) const { return uses[ops[op].operands()[index]].value; }
  ValueId result(OpId op, uint32_t index = 0) const { return ops[op].results()[index]; }
  uint32_t operand_index(UseId use) const {
    return ops[uses[use].user].operands().position_of(use);
  }

  // No id for a block argument.
  OpId defining_op(ValueId value) const {
    const OpId owner = values[value].owner;
    return ops[owner].results().contains(value) ? owner : OpId();
  }
  // The block that has this argument, or that holds the op with this result.
  BlockId block_of(ValueId value) const;
  OpId parent_op(OpId op) const { return ops[op].parent ? blocks[ops[op].parent].owner : OpId(); }
  BlockId top_block() const { return ops[root].first_block; }
  // The entry block of a region; no id if the region is empty.
  BlockId region_block(OpId op, uint32_t region) const;
  // The arguments of the op's first block.
  IdRange<ValueId> arguments(OpId op) const { return blocks[ops[op].first_block].arguments; }
  bool has_body(OpId function) const { return bool(blocks[ops[function].first_block].first_op); }

  Chain<OpId, Op> ops_in(BlockId block) const { return {&ops, blocks[block].first_op}; }
  Chain<BlockId, Block> blocks_of(OpId op) const { return {&blocks, ops[op].first_block}; }
  Chain<UseId, Use> uses_of(ValueId value) const { return {&uses, values[value].first_use}; }
  bool has_uses(OpId op) const {
    for (const ValueId result : ops[op].results()) {
      if (values[result].first_use) return true;
    }
    return false;
  }
  bool has_one_use(ValueId value) const {
    const UseId first = values[value].first_use;
    return first && !uses[first].next;
  }

  SiteId site_of(ValueId value) const;
  Offset offset_of(SiteId site) const { return site ? source->sites[site].offset : Offset(); }
  Offset offset_of(OpId op) const { return offset_of(ops[op].site); }

  // Building. A new op is in no block until it is inserted; `link_blocks` gives it its regions.
  // An operand may name nothing, to be set later.
  OpId add_op(SignatureId signature, std::span<const ValueId> operands, SiteId site);
  BlockId add_block(std::span<const TypeId> argument_types, SiteId first_argument_site,
                    uint32_t region);
  void link_blocks(OpId owner, std::span<const BlockId> chain);

  void append(BlockId block, OpId op) { link(op, block, blocks[block].last_op, {}); }
  void prepend(BlockId block, OpId op) { link(op, block, {}, blocks[block].first_op); }
  void insert_before(OpId at, OpId op) { link(op, ops[at].parent, ops[at].previous, at); }
  void insert_after(OpId at, OpId op) { link(op, ops[at].parent, at, ops[at].next); }
  // The op keeps its own links, so that a walk that stands on it can go on.
  void unlink(OpId op);
  // Unlinks the op and drops it and all that it holds. Its results must have no uses left.
  void erase(OpId op);
  // For a signature with the same types.
  void set_signature(OpId op, SignatureId signature);

  // Puts the use at the front of the value's list, even if it is that value's already.
  void set_operand(UseId use, ValueId value) {
    detach(use);
    attach(use, value);
  }
  // Moves all uses but those by `except`, one at a time from the front: they end up reversed.
  void redirect_uses(ValueId from, ValueId to, OpId except = {});

  void attach(UseId use, ValueId value) {
    const UseId next = values[value].first_use;
    uses[use] = {value, uses[use].user, {}, next};
    if (next) uses[next].previous = use;
    values[value].first_use = use;
  }
  void detach(UseId use) {
    const Use links = uses[use];
    if (!links.value) return;
    (links.previous ? uses[links.previous].next : values[links.value].first_use) = links.next;
    if (links.next) uses[links.next].previous = links.previous;
    uses[use].value = {};
  }

 private:
  void link(OpId op, BlockId block, OpId previous, OpId next) {
    ops[op].parent = block;
    ops[op].previous = previous;
    ops[op].next = next;
    (previous ? ops[previous].next : blocks[block].first_op) = op;
    (next ? ops[next].previous : blocks[block].last_op) = op;
  }
  void drop(OpId op);
};

}  // namespace sf
