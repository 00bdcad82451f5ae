// What the passes about calls share: original names, lists of shardings, and copying.
#pragma once

#include <cstdint>

#include "ir/copy.h"
#include "passes/workspace.h"

namespace sf {

constexpr std::string_view kOriginalNameAttribute = "sdy.original_func_name";

// The name of the function that this one is a copy of, or its own.
StringId original_name(Module& module, OpId function);

// The shardings of a function's arguments or results, with the gaps open. Empty if none has a
// sharding on a mesh other than a single device.
SmallVector<ShardingId> sharding_list(Workspace& workspace, IdRange<ValueId> values);

class FunctionCopier {
 public:
  explicit FunctionCopier(Workspace& workspace)
      : workspace_(workspace),
        module_(workspace.module),
        fresh_names_(workspace),
        op_copier_(workspace.module) {}

  // How many ops `give_own_callee` would make. Throws if the calls lead in a circle.
  uint64_t cost(OpId call);
  // Points the call at a new copy of its callee, whose calls get copies of theirs in turn.
  void give_own_callee(OpId call);

 private:
  struct Original {
    uint64_t cost = 0;  // 0 if not yet known.
    bool on_path = false;
    SignatureId copy_signature;
  };

  Original& facts(OpId function) { return originals_.grown_to(module_.ops[function].symbol); }
  OpId copy_function(OpId function);

  Workspace& workspace_;
  Module& module_;
  FreshNames fresh_names_;
  OpCopier op_copier_;
  Store<StringId, Original> originals_;
  FlatVector<OpId> copied_calls_;
};

}  // namespace sf
