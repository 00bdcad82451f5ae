// Every transfer of a program.
#pragma once

#include "analysis/op_plans.h"

namespace sf {

struct Event : Transfer {
  StepId step;
  TensorId moved;
  int64_t total_bytes = 0;  // Over all the runs of its step.
};

struct Traffic {
  FlatVector<Event> events;  // In program order.
  Store<StepId, int64_t> scratch_bytes;
  // The axes over which a later contraction would gather the tensor, if nothing else did.
  Store<TensorId, AxisMask> needed_whole;
  int64_t total_bytes = 0;
};

Traffic estimate_traffic(Subject& subject);

}  // namespace sf
