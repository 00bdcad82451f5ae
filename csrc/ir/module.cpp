#include "ir/module.h"

#include "ir/walk.h"

namespace sf {

std::string_view Module::name_of(OpId op) const {
  const OpKind kind = ops[op].kind;
  return kind == OpKind::kUnknown ? strings[signature(op).name] : info(kind).name;
}

BlockId Module::block_of(ValueId value) const {
  if (const OpId op = defining_op(value)) return ops[op].parent;
  for (const BlockId block : blocks_of(values[value].owner)) {
    if (blocks[block].arguments.contains(value)) return block;
  }
  return {};
}

BlockId Module::region_block(OpId op, uint32_t region) const {
  for (const BlockId block : blocks_of(op)) {
    if (blocks[block].region == region) return block;
  }
  return {};
}

SiteId Module::site_of(ValueId value) const {
  if (const OpId op = defining_op(value)) return ops[op].site;
  const Block& block = blocks[block_of(value)];
  if (!block.first_argument_site) return ops[block.owner].site;
  return {block.first_argument_site.index + block.arguments.position_of(value)};
}

OpId Module::add_op(SignatureId signature, std::span<const ValueId> operands, SiteId site) {
  constexpr uint32_t kMostResults = (1U << 24) - 1;
  const Signature& shared = signatures[signature];
  if (shared.results.size() > kMostResults) {
    throw Error(concat("an op has more than ", kMostResults, " results"));
  }
  const OpId op =
      ops.add(Op{.signature = signature,
                 .kind = shared.kind,
                 .num_results = static_cast<uint32_t>(shared.results.size()) & kMostResults,
                 .num_operands = static_cast<uint32_t>(operands.size()),
                 .first_operand = uses.next_id(),
                 .first_result = values.next_id(),
                 .site = site});
  for (const TypeId type : shared.results) values.add({.type = type, .owner = op});
  for (const ValueId value : operands) {
    const UseId use = uses.add({.user = op});
    if (value) attach(use, value);
  }
  ++census[static_cast<size_t>(shared.kind)];
  return op;
}

BlockId Module::add_block(std::span<const TypeId> argument_types, SiteId first_argument_site,
                          uint32_t region) {
  const IdRange<ValueId> arguments{values.next_id(), static_cast<uint32_t>(argument_types.size())};
  for (const TypeId type : argument_types) values.add({.type = type});
  return blocks.add(
      {.region = region, .arguments = arguments, .first_argument_site = first_argument_site});
}

void Module::link_blocks(OpId owner, std::span<const BlockId> chain) {
  BlockId* link = &ops[owner].first_block;
  for (const BlockId block : chain) {
    *link = block;
    link = &blocks[block].next;
    blocks[block].owner = owner;
    for (const ValueId argument : blocks[block].arguments) values[argument].owner = owner;
  }
}

void Module::unlink(OpId op) {
  const Op& links = ops[op];
  (links.previous ? ops[links.previous].next : blocks[links.parent].first_op) = links.next;
  (links.next ? ops[links.next].previous : blocks[links.parent].last_op) = links.previous;
}

void Module::erase(OpId op) {
  unlink(op);
  if (ops[op].first_block) walk_inner_first(*this, op, [&](OpId inner) { drop(inner); });
  drop(op);
}

void Module::drop(OpId op) {
  for (const UseId use : ops[op].operands()) detach(use);
  --census[static_cast<size_t>(ops[op].kind)];
  ops[op].kind = OpKind::kErased;
}

void Module::set_signature(OpId op, SignatureId signature) {
  const OpKind kind = signatures[signature].kind;
  --census[static_cast<size_t>(ops[op].kind)];
  ++census[static_cast<size_t>(kind)];
  ops[op].signature = signature;
  ops[op].kind = kind;
}

void Module::redirect_uses(ValueId from, ValueId to, OpId except) {
  for (const UseId use : uses_of(from)) {
    if (uses[use].user != except) set_operand(use, to);
  }
}

}  // namespace sf
