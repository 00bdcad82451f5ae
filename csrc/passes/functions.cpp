#include "passes/functions.h"

#include <algorithm>

#include "ir/homes.h"
#include "ir/walk.h"

namespace sf {
namespace {

// A function whose calls are being gone through.
struct Frame {
  OpId call;
  OpId function;
  uint32_t next_call = 0;
  uint64_t cost = 0;
};

uint64_t count_ops(const Module& module, OpId function) {
  uint64_t count = 1;
  walk_outer_first(module, function, [&](OpId) { ++count; });
  return count;
}

}  // namespace

StringId original_name(Module& module, OpId function) {
  const Attr* name = module.find(module.attributes(function), kOriginalNameAttribute);
  const bool is_copy = name != nullptr && name->kind == AttrKind::kString;
  return is_copy ? module.strings.intern(name->text) : module.ops[function].symbol;
}

SmallVector<ShardingId> sharding_list(Workspace& workspace, IdRange<ValueId> values) {
  Module& module = workspace.module;
  SmallVector<ShardingId> list;
  for (const ValueId first : values) {
    const ShardingId model = module.values[first].sharding;
    if (!model || workspace.symbols.mesh_of(model).is_single_device()) continue;
    for (const ValueId value : values) {
      const ShardingId own = module.values[value].sharding;
      list.push_back(own ? own : open_sharding_for(module, value, module.shardings[model].mesh));
    }
    break;
  }
  return list;
}

uint64_t FunctionCopier::cost(OpId call) {
  constexpr uint64_t kSaturated = uint64_t{1} << 62;
  SmallVector<Frame> stack{{}};  // The bottom frame only receives the total.
  const auto enter = [&](OpId entered) {
    const OpId callee = workspace_.symbols.callee(entered);
    Original& original = facts(callee);
    if (original.on_path) {
      throw Error(module_.offset_of(entered), "this call to ",
                  quote(module_.strings[module_.ops[callee].symbol]),
                  " is recursive, so the call graph cannot be flattened");
    }
    original.on_path = original.cost == 0;
    if (original.on_path) {
      stack.push_back({entered, callee, 0, count_ops(module_, callee)});
    } else {
      stack.back().cost = std::min(stack.back().cost + original.cost, kSaturated);
    }
  };
  enter(call);
  while (stack.size() > 1) {
    const std::span<const OpId> calls = workspace_.call_graph().calls_in(stack.back().function);
    if (stack.back().next_call < calls.size()) {
      enter(calls[stack.back().next_call++]);
      continue;
    }
    const Frame done = stack.pop_back();
    facts(done.function).cost = done.cost;
    facts(done.function).on_path = false;
    stack.back().cost = std::min(stack.back().cost + done.cost, kSaturated);
  }
  return stack.back().cost;
}

void FunctionCopier::give_own_callee(OpId call) {
  workspace_.count_expansion(cost(call), call);
  // A copy is named only after all the copies below it. Until then its calls wait here.
  SmallVector<Frame> stack;
  SmallVector<uint32_t> first_calls;
  const auto enter = [&](OpId entered) {
    first_calls.push_back(copied_calls_.size());
    stack.push_back(
        {entered, copy_function(workspace_.symbols.callee(entered)), first_calls.back()});
  };
  enter(call);
  while (!stack.empty()) {
    if (stack.back().next_call < copied_calls_.size()) {
      enter(copied_calls_[stack.back().next_call++]);
      continue;
    }
    const Frame done = stack.pop_back();
    const StringId name = fresh_names_.make(module_.ops[done.function].symbol);
    module_.ops[done.function].symbol = name;
    module_.ops[done.call].symbol = name;
    module_.append(module_.top_block(), done.function);
    workspace_.symbols.add(done.function);
    workspace_.call_graph().set_calls(done.function,
                                      copied_calls_.span().subspan(first_calls.back()));
    copied_calls_.resize(first_calls.pop_back());
  }
}

OpId FunctionCopier::copy_function(OpId function) {
  if (!facts(function).copy_signature) {
    const AttrId name = module_.string_attr(module_.strings[original_name(module_, function)]);
    facts(function).copy_signature =
        module_.with_attribute(module_.ops[function].signature, kOriginalNameAttribute, name);
  }
  const OpId copy = op_copier_.copy(function, copied_calls_);
  module_.ops[copy].signature = facts(function).copy_signature;
  return copy;
}

}  // namespace sf
