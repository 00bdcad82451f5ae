// The passes by name, their default order, and the one way to run them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "propagation/options.h"
#include "propagation/trace.h"
#include "support/control.h"

namespace sf {

enum class PassKind : uint8_t {
#define SF_PASS(kind, ...) k##kind,
#include "passes/passes.def"
};

struct PassInfo {
  PassKind kind;
  std::string_view name;
  OpKind anchor;  // kFunc for a pass that a pipeline wraps in `func.func(...)`.
};
std::span<const PassInfo> all_passes();

// Each pass reads the options that it has, and ignores the others.
struct Pass {
  PassKind kind = PassKind::kSymbolDce;
  PropagationOptions propagation;
  bool single_device_mesh_names = true;  // sdy-lift-inlined-meshes
  bool dedup_functions_fully = false;    // sdy-unflatten-call-graph
  bool sink_origins = false;             // sdy-sink-data-flow-edges
  bool sink_propagation_edges = false;   // sdy-sink-data-flow-edges
};

std::vector<Pass> import_pipeline();
// Shardy's, up to where partitioning would start, and then sdy-drop-sharding-rules.
std::vector<Pass> propagation_pipeline(bool dedup_functions_fully);

// All are optional. The module that a callback sees is valid only during the call.
struct Observer {
  // Receives the steps of the propagation passes and of sdy-apply-sharding-constraints.
  Trace* trace = nullptr;
  // After each user priority but the last; `pass` is a position in the list of passes.
  std::function<void(const Module&, size_t pass, int64_t priority)> after_round;
  std::function<void(size_t pass)> before_pass;
};

// Leaves `module` as it is. Throws an Error if a pass refuses its input or leaves invalid IR.
Module run(const Module& module, std::span<const Pass> passes, const Control& control,
           const Observer& observer = {});

}  // namespace sf
