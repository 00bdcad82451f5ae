// The pieces from which passes copy ops.
#pragma once

#include "ir/module.h"

namespace sf {

// A copy with room to grow, so that passes do not move its arrays.
Module working_copy_of(const Module& module);

// A copy without regions, in no block. Its uses name the original's operands, but are on no list:
// the caller must `attach` each.
inline OpId add_unattached_copy(Module& module, OpId op) {
  const Op original = module.ops[op];
  Op record = original;
  record.first_operand = module.uses.next_id();
  record.first_result = module.values.next_id();
  record.first_block = {};
  const OpId copy = module.ops.add(record);
  for (const UseId use : original.operands()) module.uses.add({module.uses[use].value, copy});
  for (const ValueId result : original.results()) {
    module.values.add({module.values[result].type, module.values[result].sharding, {}, copy});
  }
  ++module.census[static_cast<size_t>(original.kind)];
  return copy;
}

// A block with copies of the arguments and no ops, for `link_blocks`.
inline BlockId add_empty_copy(Module& module, BlockId block) {
  const Block original = module.blocks[block];
  const IdRange<ValueId> arguments{module.values.next_id(), original.arguments.size()};
  for (const ValueId argument : original.arguments) {
    module.values.add({module.values[argument].type, module.values[argument].sharding});
  }
  return module.blocks.add({.region = original.region,
                            .arguments = arguments,
                            .first_argument_site = original.first_argument_site});
}

// Copies ops with all that their regions hold.
class OpCopier {
 public:
  explicit OpCopier(Module& module) : module_(module) {}

  // The copy is in no block, and its own uses are left as by `add_unattached_copy`. Those inside it
  // are attached outer first, as MLIR does. The calls inside it are appended to `calls`.
  OpId copy(OpId op, FlatVector<OpId>& calls);

 private:
  OpId copy_shell(OpId op);
  void map_values(IdRange<ValueId> from, IdRange<ValueId> to);

  Module& module_;
  Store<ValueId, ValueId> value_copies_;
  Store<BlockId, BlockId> block_copies_;
};

}  // namespace sf
