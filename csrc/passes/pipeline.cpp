#include "passes/pipeline.h"

namespace sf {

std::span<const PassInfo> all_passes() {
  static constexpr PassInfo kPasses[] = {
#define SF_PASS(kind, name, anchor) {PassKind::k##kind, name, OpKind::k##anchor},
#include "passes/passes.def"
  };
  return kPasses;
}

std::vector<Pass> import_pipeline() {
  using enum PassKind;
  return {{kSymbolDce},
          {kLiftInlinedMeshes},
          {kRemoveSizeOneAxes},
          {kPropagateShardingFromFuncToCall},
          {kConstantOrScalarSplitter},
          {kSymbolDce},
          {kManualAxesCleanup},
          {kAddDataFlowEdges}};
}

std::vector<Pass> propagation_pipeline(bool dedup_functions_fully) {
  using enum PassKind;
  std::vector<Pass> passes = import_pipeline();
  if (!dedup_functions_fully) passes.insert(passes.end(), {{kFlattenCallGraph}, {kSymbolDce}});
  passes.insert(passes.end(), {{kAddFuncDataFlowEdges},
                               {kApplyShardingConstraints},
                               {kShardingGroupImport},
                               {kPreOrderFuncs},
                               {kUserPriorityPropagate, {.keep_rules = true}},
                               {kSinkFuncDataFlowEdges},
                               {kPropagateToFuncResults},
                               {kUnflattenCallGraph},
                               {kSymbolDce},
                               {kInsertFuncCallReshards},
                               {kConstantOrScalarMerger},
                               {kSinkDataFlowEdges},
                               {kRemoveShardingGroups},
                               {kRemovePropagationBarriers},
                               {kShardingConstraintToReshard},
                               {kUpdateNonDivisibleInputOutputShardings},
                               {kRemoveSubAxesInInputOutputShardings},
                               {kCloseShardings},
                               {kDropShardingRules}});
  return passes;
}

}  // namespace sf
