#include "ir/identity_ops.h"

namespace sf {

SignatureId identity_signature(Module& module, OpKind kind, TypeId type) {
  return module.signatures.intern({.kind = kind, .operands = {&type, 1}, .results = {&type, 1}});
}

OpId add_identity_op(Module& module, OpKind kind, ValueId operand, ShardingId sharding) {
  const SignatureId signature = identity_signature(module, kind, module.values[operand].type);
  const OpId op = module.add_op(signature, {&operand, 1}, module.site_of(operand));
  module.values[module.result(op)].sharding = sharding;
  return op;
}

void insert_after_definition(Module& module, ValueId value, OpId op) {
  if (const OpId definition = module.defining_op(value)) {
    module.insert_after(definition, op);
  } else {
    module.prepend(module.block_of(value), op);
  }
}

}  // namespace sf
