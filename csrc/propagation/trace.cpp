#include "propagation/trace.h"

namespace sf {

void Trace::add_step(StepKind kind, OpId op, uint32_t num_operands,
                     std::span<const Gain> step_gains) {
  steps.push_back({kind, op, num_operands, tensors.size(), 0, gains.size(),
                   static_cast<uint32_t>(step_gains.size())});
  gains.append(step_gains);
}

void Trace::add_tensor(ValueId home) {
  tensors.push_back(home);
  ++steps.back().num_tensors;
}

void Trace::add_copy(const Module& module, StepKind kind, OpId op, ValueId from, ValueId to,
                     ShardingId sharding) {
  // A constraint's sharding goes from its result to its operand, and operands come first.
  const uint32_t source = kind == StepKind::kConstraint ? 1 : 0;
  SmallVector<Gain> copied;
  for (const DimSharding& dim : module.shardings[sharding].dims) {
    for (const AxisRef& axis : module.axes[dim.axes]) copied.push_back({axis, source, 1 - source});
  }
  add_step(kind, op, 1, copied);
  add_tensor(source == 0 ? from : to);
  add_tensor(source == 0 ? to : from);
}

}  // namespace sf
