// Adds ops that pass one value through, such as edges, constraints and reshards.
#pragma once

#include "ir/module.h"

namespace sf {

// For an op from one operand to one result of the same type.
SignatureId identity_signature(Module& module, OpKind kind, TypeId type);
// Such an op, in no block yet.
OpId add_identity_op(Module& module, OpKind kind, ValueId operand, ShardingId sharding);
// Puts `op` directly after the definition of `value`, or at the start of its block.
void insert_after_definition(Module& module, ValueId value, OpId op);

}  // namespace sf
