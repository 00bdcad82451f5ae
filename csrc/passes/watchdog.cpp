#include "passes/watchdog.h"

#include <algorithm>

#include "ir/homes.h"
#include "ir/sdy_collectives.h"
#include "sharding/edit.h"
#include "verify/verify.h"

namespace sf {
namespace {

bool propagates(PassKind kind) {
  using enum PassKind;
  return kind == kBasicPropagate || kind == kAggressivePropagate || kind == kOpPriorityPropagate ||
         kind == kUserPriorityPropagate;
}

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
                  "the passes take one module with its functions at the top, and this ",
                  module.name_of(op), " is nested");
    }
  }
}

}  // namespace

void check_input_of_passes(const Module& module) {
  check_one_symbol_table(module);
  check_whole_manual_axes(module);
}

Watchdog::Watchdog(Workspace& workspace) : workspace_(workspace), module_(workspace.module) {
  // The constraints of these ops tie several shardings together, and most passes may change one.
  for (const OpKind kind : kSdyCollectives) after_every_pass_ |= module_.count(kind) != 0;
}

void Watchdog::check_after(PassKind pass, bool is_last) {
  // A sharding that is ill-formed in itself may be on no tensor yet, and be put on one later.
  for (; checked_shardings_ < module_.shardings.size(); ++checked_shardings_) {
    const Sharding& sharding = module_.shardings[{checked_shardings_}];
    after_every_pass_ |= !is_well_formed(module_, sharding);
    // A reshard may not turn one kind of reduction into another.
    after_every_pass_ |= sharding.reduction != Reduction::kSum;
  }
  const bool manual_axes_may_leak =
      module_.count(OpKind::kManualComputation) != 0 && (propagates(pass) || is_last);
  if (!std::exchange(workspace_.needs_verifying, false) && !after_every_pass_ &&
      !manual_axes_may_leak) {
    return;
  }
  try {
    verify_shardings(module_, workspace_.control);
  } catch (const Error& error) {
    throw Error(error.offset(), all_passes()[static_cast<size_t>(pass)].name,
                " leaves an invalid module, as it does in Shardy: ", error.cause());
  }
}

}  // namespace sf
