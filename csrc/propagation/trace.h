// The record of how axes moved, from which the debug attributes and explanations are made.
#pragma once

#include <cstdint>

#include "factor/step.h"
#include "ir/module.h"

namespace sf {

enum class StepKind : uint8_t {
  kOp,              // A visit to `op`.
  kFunctionResult,  // `op` is the function; the tensors are the returned value and the result.
  kConstraint,      // The constraint `op` was copied onto its operand.
  kGroup,           // A sharding group copied tensor 0 onto tensor 1. Shardy does not count these.
};

// A step that stored at least one sharding. Its op may have been erased since.
struct TraceStep {
  StepKind kind = StepKind::kOp;
  OpId op;
  uint32_t num_operands = 0;
  uint32_t first_tensor = 0;
  uint32_t num_tensors = 0;
  uint32_t first_gain = 0;
  uint32_t num_gains = 0;
};

struct Trace {
  FlatVector<TraceStep> steps;  // In the order in which they ran.
  FlatVector<ValueId> tensors;  // The homes of each step's operands, then of its results.
  FlatVector<Gain> gains;

  // The tensors of a step are added after it.
  void add_step(StepKind kind, OpId op, uint32_t num_operands, std::span<const Gain> step_gains);
  void add_tensor(ValueId home);
  // A kConstraint or kGroup step: `to` gains all the axes of `sharding`.
  void add_copy(const Module& module, StepKind kind, OpId op, ValueId from, ValueId to,
                ShardingId sharding);
};

}  // namespace sf
