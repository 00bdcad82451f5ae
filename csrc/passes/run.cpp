// Runs a list of passes on one working copy.
#include "ir/copy.h"
#include "ir/sdy_collectives.h"
#include "passes/passes.h"
#include "passes/pipeline.h"
#include "propagation/homes.h"
#include "propagation/propagate.h"
#include "sharding/edit.h"
#include "verify/verify.h"

namespace sf {
namespace {

bool propagates(PassKind kind) {
  using enum PassKind;
  return kind == kBasicPropagate || kind == kAggressivePropagate || kind == kOpPriorityPropagate ||
         kind == kUserPriorityPropagate;
}

void run_propagation(Workspace& workspace, const Pass& pass, UserPriorities priorities) {
  using enum PassKind;
  PropagationOptions options = pass.propagation;
  if (pass.kind == kBasicPropagate) options.strategies = Strategies::kBasic;
  options.op_priorities &= pass.kind == kOpPriorityPropagate || pass.kind == kUserPriorityPropagate;
  priorities.honoured = pass.kind == kUserPriorityPropagate;
  const PropagationContext context{workspace.module, workspace.symbols, workspace.call_graph(),
                                   workspace.control, workspace.trace};
  workspace.needs_verifying |= propagate(context, options, priorities);
}

void run_pass(Workspace& workspace, const Pass& pass, UserPriorities priorities) {
  switch (pass.kind) {
    using enum PassKind;
      // clang-format off
    case kSymbolDce: return erase_dead_symbols(workspace);
    case kLiftInlinedMeshes: return lift_inlined_meshes(workspace, pass.single_device_mesh_names);
    case kRemoveSizeOneAxes: return remove_size_one_axes(workspace);
    case kPropagateShardingFromFuncToCall: return propagate_from_functions_to_calls(workspace);
    case kConstantOrScalarSplitter: return split_constants(workspace);
    case kManualAxesCleanup: return clean_up_manual_axes(workspace);
    case kAddDataFlowEdges: return add_data_flow_edges(workspace);
    case kFlattenCallGraph: return flatten_call_graph(workspace);
    case kAddFuncDataFlowEdges: return add_function_edges(workspace);
    case kApplyShardingConstraints: return apply_sharding_constraints(workspace);
    case kShardingGroupImport: return import_sharding_groups(workspace);
    case kPreOrderFuncs: return order_functions(workspace);
    case kSinkFuncDataFlowEdges: return sink_function_edges(workspace);
    case kPropagateToFuncResults: return propagate_to_function_results(workspace);
    case kUnflattenCallGraph: return unflatten_call_graph(workspace, pass.dedup_functions_fully);
    case kInsertFuncCallReshards: return insert_call_reshards(workspace);
    case kConstantOrScalarMerger: return merge_constants(workspace);
    case kRemoveShardingGroups: return remove_sharding_groups(workspace);
    case kRemovePropagationBarriers: return remove_propagation_barriers(workspace);
    case kShardingConstraintToReshard: return turn_constraints_into_reshards(workspace);
    case kUpdateNonDivisibleInputOutputShardings: return update_non_divisible_shardings(workspace);
    case kRemoveSubAxesInInputOutputShardings: return remove_boundary_sub_axes(workspace);
    case kCloseShardings: return close_shardings(workspace);
    case kDropShardingRules: return drop_rules(workspace.module);
    case kRemovePropagationDebugInfo: return remove_debug_info(workspace);
    // clang-format on
    case kSinkDataFlowEdges:
      return sink_data_flow_edges(workspace, {pass.sink_origins, pass.sink_propagation_edges});
    case kPopulateOpShardingRules:
      workspace.needs_verifying |= populate_rules(
          workspace.module, {pass.propagation.conservative, pass.propagation.xla_rules});
      return;
    case kBasicPropagate:
    case kAggressivePropagate:
    case kOpPriorityPropagate:
    case kUserPriorityPropagate:
      return run_propagation(workspace, pass, std::move(priorities));
  }
}

// Shardy verifies after each pass, and fails if one has left invalid IR. Doing that blindly would
// cost more than the passes, so the verifier runs only where one of them can have gone wrong.
class Watchdog {
 public:
  explicit Watchdog(Workspace& workspace) : workspace_(workspace), module_(workspace.module) {
    // The constraints of these ops tie several shardings together, and almost any pass may change
    // one.
    for (const OpKind kind : kSdyCollectives) {
      after_every_pass_ |= module_.count(kind) != 0;
    }
  }

  void check_after(const Pass& pass, bool is_last) {
    // A sharding that is ill-formed in itself may be on no tensor yet, and be put on one later.
    for (; checked_shardings_ < module_.shardings.size(); ++checked_shardings_) {
      const Sharding& sharding = module_.shardings[{checked_shardings_}];
      after_every_pass_ |= !is_well_formed(module_, sharding);
      // A reshard may not turn one kind of reduction into another.
      after_every_pass_ |= sharding.reduction != Reduction::kSum;
    }
    const bool manual_axes_may_leak =
        module_.count(OpKind::kManualComputation) != 0 && (propagates(pass.kind) || is_last);
    if (!std::exchange(workspace_.needs_verifying, false) && !after_every_pass_ &&
        !manual_axes_may_leak) {
      return;
    }
    try {
      verify_shardings(module_, workspace_.control);
    } catch (const Error& error) {
      throw Error(error.offset(), all_passes()[static_cast<size_t>(pass.kind)].name,
                  " leaves an invalid module, as it does in Shardy: ", error.cause());
    }
  }

 private:
  Workspace& workspace_;
  const Module& module_;
  bool after_every_pass_ = false;
  uint32_t checked_shardings_ = 0;
};

// The passes tell manual axes from free ones by name.
void check_whole_manual_axes(const Module& module) {
  scan_ops_of_kind(module, OpKind::kManualComputation, [&](OpId op) {
    if (std::ranges::any_of(manual_axes_of(module, op), &AxisRef::is_sub_axis)) {
      throw Error(
          module.offset_of(op),
          "the passes take only whole axes in manual_axes; split the axis in the mesh instead");
    }
  });
}

// The passes find functions and meshes by name, in one table.
void check_one_symbol_table(const Module& module) {
  if (module.count(OpKind::kModule) == 1 &&
      module.count(OpKind::kFunc) == functions_of(module).size()) {
    return;
  }
  for (const OpId op : module.ops.ids()) {
    const OpKind kind = module.ops[op].kind;
    if (kind == OpKind::kModule ? op != module.root
                                : kind == OpKind::kFunc && module.parent_op(op) != module.root) {
      throw Error(module.offset_of(op),
                  "the passes take one module with its functions at the top, "
                  "and this ",
                  module.name_of(op), " is nested");
    }
  }
}

}  // namespace

Module run(const Module& module, std::span<const Pass> passes, const Control& control,
           const Observer& observer) {
  if (!passes.empty()) {
    check_one_symbol_table(module);
    check_whole_manual_axes(module);
  }
  Module working_copy = working_copy_of(module);
  Workspace workspace(working_copy, control, observer.trace);
  Watchdog watchdog(workspace);
  for (size_t index = 0; index < passes.size(); ++index) {
    if (observer.before_pass) observer.before_pass(index);
    UserPriorities priorities;
    if (observer.after_round) {
      priorities.after_round = [&](int64_t priority) {
        observer.after_round(working_copy, index, priority);
      };
    }
    run_pass(workspace, passes[index], std::move(priorities));
    watchdog.check_after(passes[index], index + 1 == passes.size());
    if (control.poll) control.poll();
  }
  return working_copy;
}

}  // namespace sf
