#include "analysis/traffic.h"

namespace sf {
namespace {

void spread_needs_backward(const Subject& subject, Store<TensorId, AxisMask>& needed_whole) {
  const Program& program = subject.program;
  for (uint32_t index = program.steps.size(); index-- > 0;) {
    const Step& step = program.steps[{index}];
    const OpKind kind = subject.kind_of(step);
    if (step.num_results != 1 || !(step.is_pointwise || kind == OpKind::kTranspose ||
                                   kind == OpKind::kReshape || kind == OpKind::kDynamicSlice)) {
      continue;
    }
    const AxisMask needed = needed_whole[program.results(step)[0]];
    for (const TensorId operand : program.operands(step)) needed_whole[operand] |= needed;
  }
}

}  // namespace

Traffic estimate_traffic(Subject& subject) {
  const Program& program = subject.program;
  Traffic traffic;
  traffic.scratch_bytes.items().resize(program.steps.size());
  traffic.needed_whole.items().resize(program.tensors.size());
  Planner planner(subject);

  // XLA reshards a tensor once for all the ops of a block that want it the same way.
  struct Copy {
    TensorId tensor;
    FormId form;
    ScopeId scope;
    uint32_t kind;
  };
  FlatMap<Copy, bool> made;

  for (const StepId id : program.steps.ids()) {
    subject.heartbeat.tick();
    const Step& step = program.steps[id];
    const Plan plan = planner.plan(step);
    traffic.scratch_bytes[id] = plan.scratch_bytes;
    for (uint32_t side = 0; side < 2; ++side) {
      if (plan.needs_whole[side] == 0) continue;
      traffic.needed_whole[program.operands(step)[side]] |= plan.needs_whole[side];
    }
    for (const Transfer& transfer : planner.transfers(plan)) {
      const TensorId moved = program.tensors_of(step)[transfer.tensor];
      const bool changes_layout = transfer.from != transfer.to && transfer.cause != Cause::kWritten;
      if (transfer.cause != Cause::kWritten && program.tensors[moved].is_generated) continue;
      if (changes_layout && transfer.tensor < step.num_operands) {
        const auto kind = static_cast<uint32_t>(transfer.collective.kind);
        if (std::exchange(made[{moved, transfer.to, step.scope, kind}], true)) continue;
      }
      const int64_t bytes = times(transfer.collective.bytes, subject.runs_of(step));
      if (bytes == 0) continue;
      traffic.events.push_back({transfer, id, moved, bytes});
      if (transfer.collective.kind != CollectiveKind::kNone) {
        traffic.total_bytes = plus(traffic.total_bytes, bytes);
      }
    }
  }
  spread_needs_backward(subject, traffic.needed_whole);
  return traffic;
}

}  // namespace sf
