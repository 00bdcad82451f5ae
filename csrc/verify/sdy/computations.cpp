// `sdy.manual_computation` and `sdy.named_computation`.
#include "verify/sdy/checker.h"

namespace sf::verifier {
namespace {

// The types that the body returns, once their number and that of its arguments fit the op.
TypeIds returned_types(const Module& module, OpId op) {
  const Signature& signature = module.signature(op);
  if (module.arguments(op).size() != signature.operands.size()) {
    fail(module, op, kUnlabelled, "the body takes {} arguments, but the op has {} operands",
         {module.arguments(op).size(), signature.operands.size()});
  }
  const OpId terminator = module.blocks[module.ops[op].first_block].last_op;
  const TypeIds returned = module.signature(terminator).operands;
  if (returned.size() != signature.results.size()) {
    fail(module, op, kUnlabelled, "the body returns {} values, but the op has {} results",
         {returned.size(), signature.results.size()});
  }
  return returned;
}

}  // namespace

void SdyChecker::check_manual_computation(OpId op) {
  const TypeIds returned = returned_types(module_, op);
  const Axes manual_axes = manual_axes_of(module_, op);
  check_not_bound({op}, manual_axes);

  SmallVector<ShardingId> shardings;
  const auto check = [&](Place place, ValueId holder, ValueId global, TypeId local) {
    shardings.push_back(module_.values[holder].sharding);
    check_local_type(place, shardings.back(), module_.type_of(global), module_.types[local],
                     manual_axes);
  };
  const IdRange<ValueId> arguments = module_.arguments(op);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    check({op, "operand", i}, arguments[i], module_.operand(op, i),
          module_.values[arguments[i]].type);
  }
  for (uint32_t i = 0; i < returned.size(); ++i) {
    check({op, "result", i}, module_.result(op, i), module_.result(op, i), returned[i]);
  }

  if (!shardings.empty() && !manual_axes.empty()) {
    const MeshId mesh = common_mesh(op, shardings);
    if (!mesh)
      refuse({op}, "all in_shardings and out_shardings must have one mesh, or an empty one");
    const auto has_it = [&](ShardingId id) {
      return find_mesh(module_.shardings[id].mesh) == mesh;
    };
    const MeshRef name = module_.shardings[*std::ranges::find_if(shardings, has_it)].mesh;
    check_axes({op}, {&manual_axes, 1}, name, module_.meshes[mesh]);
  }
  enter_scope(op, scope_.table, manual_axes);
}

void SdyChecker::check_local_type(Place place, ShardingId id, const Type& global, const Type& local,
                                  Axes manual_axes) {
  if (!id) refuse({place.op}, "{} {} has no sharding", {place.role, place.index});
  check_sharding(place, id, &global);
  if (!global.is_shaped()) return;
  const Sharding& sharding = module_.shardings[id];
  if (sharding.dims.size() != global.rank() || global.kind == TypeKind::kUnrankedTensor) {
    refuse(place, "{} cannot enter or leave a manual computation on a single-device mesh",
           {global});
  }

  const Mesh& mesh = module_.meshes[find_mesh(sharding.mesh)];
  SmallVector<int64_t> shape(global.shape);
  for (uint32_t d = 0; d < shape.size(); ++d) {
    const Axes axes = module_.axes[sharding.dims[d].axes];
    size_t num_manual = 0;
    for (size_t i = 0; i < axes.size(); ++i) {
      if (!has_axis_named(manual_axes, axes[i].name)) continue;
      if (i != num_manual++) {
        refuse(place, "the manual axis {} must come before the free axis {} in dimension {}",
               {axes[i], axes[i - 1], d});
      }
    }
    if (shape[d] == kDynamic) continue;
    const int64_t parts = size_of(axes.first(num_manual), mesh);
    if (shape[d] % parts != 0) {
      refuse(place, "dimension {} has size {}, which its manual axes, of size {}, do not divide",
             {d, shape[d], parts});
    }
    shape[d] /= parts;
  }
  if (local.kind != TypeKind::kTensor || local.element != global.element || local.encoding ||
      !same(local.shape, shape.span())) {
    refuse(place, "the body has {} for {}; the manual axes call for shape {} of {}",
           {local, global, shape.span(), module_.types[global.element]});
  }
}

void SdyChecker::check_named_computation(OpId op) {
  const TypeIds returned = returned_types(module_, op);
  const Signature& signature = module_.signature(op);
  const IdRange<ValueId> arguments = module_.arguments(op);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (module_.values[arguments[i]].type == signature.operands[i]) continue;
    refuse({op}, "argument {} of the body is {}, but the operand is {}",
           {i, module_.type_of(arguments[i]), module_.types[signature.operands[i]]});
  }
  if (!same(returned, signature.results)) {
    refuse({op}, "the body returns {}, but the results are {}", {returned, signature.results});
  }
  check_values(op, arguments, "operand");
}

}  // namespace sf::verifier
