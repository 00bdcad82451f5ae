// The C functions that find a value and read its sharding.
#include <string>
#include <vector>

#include "capi/errors.h"
#include "capi/module.h"
#include "ir/walk.h"
#include "sharding/axes.h"
#include "text/printer.h"

using namespace sf;
using namespace sf::capi;

// A copy, so that it may outlive its module.
struct stablehlo_fast_value {
  struct Axis {
    std::string name;
    int64_t pre_size;
    int64_t size;
  };

  std::string op_name;
  std::string sharding;  // Empty if it has none.
  std::vector<std::vector<Axis>> dimensions;
};

ValueIndex::ValueIndex(const Module& module) : symbols_(module), runs_(module.ops.size()) {
  for (const OpId top : module.ops_in(module.top_block())) {
    const uint32_t start = op_results_.size();
    uint32_t inner_modules = 0;  // Their shardings name meshes that `symbols_` does not have.
    const auto enter = [&](OpId op) {
      if (module.ops[op].kind == OpKind::kModule) ++inner_modules;
      if (inner_modules != 0) return;
      for (const ValueId result : module.ops[op].results()) op_results_.push_back(result);
    };
    walk(module, top, enter, [&](OpId op) {
      if (module.ops[op].kind == OpKind::kModule) --inner_modules;
    });
    runs_[top] = {start, op_results_.size() - start};
  }
}

namespace {

OpId function_named(const stablehlo_fast_module& module, std::string_view name) {
  const OpId op = module.index().symbols().find(module.ir.strings.find(name));
  if (!op || module.ir.ops[op].kind != OpKind::kFunc) {
    throw BadArgument("the module has no function named ", quote(name));
  }
  return op;
}

// Calls `use` with a list, which has `size` and `[]`.
template <typename Use>
auto with_list(const stablehlo_fast_module* module, const char* function, int list, Use use) {
  const OpId op = function_named(*required(module, "module"), required(function, "function"));
  if (list == STABLEHLO_FAST_ARGUMENTS) return use(module->ir.arguments(op));
  if (list == STABLEHLO_FAST_RESULTS) return use(module->ir.ops[op].results());
  if (list == STABLEHLO_FAST_OP_RESULTS) return use(module->index().op_results(op));
  throw BadArgument("unknown list of values ", list);
}

void check_range(std::string_view what, size_t index, size_t count) {
  if (index >= count) throw BadArgument(what, ' ', index, " is out of range: there are ", count);
}

stablehlo_fast_value describe(const Module& module, const Symbols& symbols, ValueId id) {
  const Value& value = module.values[id];
  stablehlo_fast_value described;
  described.op_name = module.name_of(value.owner);
  described.dimensions.resize(module.type_of(id).rank());
  if (!value.sharding) return described;
  described.sharding = print_sharding(module, value.sharding);
  const std::span<const DimSharding> dims = module.shardings[value.sharding].dims;
  // A sharding on a single device has no dimensions, whatever the rank.
  for (size_t dim = 0; dim < dims.size() && dim < described.dimensions.size(); ++dim) {
    for (const AxisRef& axis : module.axes[dims[dim].axes]) {
      described.dimensions[dim].push_back({std::string(module.strings[axis.name]), axis.pre_size,
                                           size_of(axis, symbols.mesh_of(value.sharding))});
    }
  }
  return described;
}

const std::vector<stablehlo_fast_value::Axis>& axes_of(const stablehlo_fast_value* value,
                                                       size_t dimension) {
  check_range("dimension", dimension, required(value, "value")->dimensions.size());
  return value->dimensions[dimension];
}

}  // namespace

stablehlo_fast_error* stablehlo_fast_count_values(const stablehlo_fast_module* module,
                                                  const char* function, int list, size_t* result) {
  return produce(result, nullptr, [&] {
    return with_list(module, function, list, [](auto values) { return size_t{values.size()}; });
  });
}

stablehlo_fast_error* stablehlo_fast_get_value(const stablehlo_fast_module* module,
                                               const char* function, int list, size_t index,
                                               stablehlo_fast_value** result) {
  return produce(result, nullptr, [&] {
    const ValueId id = with_list(module, function, list, [&](auto values) -> ValueId {
      check_range("value", index, values.size());
      return values[static_cast<uint32_t>(index)];
    });
    return new stablehlo_fast_value(describe(module->ir, module->index().symbols(), id));
  });
}

const char* stablehlo_fast_value_op_name(const stablehlo_fast_value* value) {
  return value ? value->op_name.c_str() : nullptr;
}

const char* stablehlo_fast_value_sharding(const stablehlo_fast_value* value) {
  return value && !value->sharding.empty() ? value->sharding.c_str() : nullptr;
}

size_t stablehlo_fast_value_rank(const stablehlo_fast_value* value) {
  return value ? value->dimensions.size() : 0;
}

stablehlo_fast_error* stablehlo_fast_value_count_axes(const stablehlo_fast_value* value,
                                                      size_t dimension, size_t* result) {
  return produce(result, nullptr, [&] { return axes_of(value, dimension).size(); });
}

stablehlo_fast_error* stablehlo_fast_value_get_axis(const stablehlo_fast_value* value,
                                                    size_t dimension, size_t index,
                                                    const char** name, int64_t* pre_size,
                                                    int64_t* size) {
  if (name) *name = nullptr;
  if (pre_size) *pre_size = 0;
  if (size) *size = 0;
  return guarded(nullptr, [&] {
    required(name, "name");
    required(pre_size, "pre_size");
    required(size, "size");
    const auto& axes = axes_of(value, dimension);
    check_range("axis", index, axes.size());
    *name = axes[index].name.c_str();
    *pre_size = axes[index].pre_size;
    *size = axes[index].size;
  });
}

void stablehlo_fast_value_free(stablehlo_fast_value* value) { delete value; }
