#include "verify/sdy/checker.h"

#include "ir/sdy_collectives.h"
#include "verify/sdy/edges.h"

namespace sf::verifier {
namespace {

// Source `position` of the data-flow edge that `target` owns; no id if it has fewer.
ValueId edge_source(const Module& module, ValueId target, int64_t position) {
  const OpId owner = module.values[target].owner;
  const Op& op = module.ops[owner];
  if (!has_trait(op.kind, trait::kDataFlow)) return position == 0 ? target : ValueId();
  const bool is_result = op.results().contains(target);
  const uint32_t index =
      (is_result ? op.results() : module.blocks[module.block_of(target)].arguments)
          .position_of(target);
  const bool starts_with_operand =
      !is_result || op.kind == OpKind::kWhile || op.kind == OpKind::kOptimizationBarrier;
  OpId giver;
  if (starts_with_operand && position == 0) {
    giver = owner;
  } else if (is_result && position < module.signature(owner).num_regions) {
    // A loop's second source is in its second region, the body.
    const BlockId block = module.region_block(owner, static_cast<uint32_t>(position));
    if (block) giver = module.blocks[block].last_op;
  }
  return giver && index < module.ops[giver].num_operands ? module.operand(giver, index) : ValueId();
}

}  // namespace

void SdyChecker::enter_unusual(OpId id) {
  using enum OpKind;
  const Op& op = module_.ops[id];
  if (op.kind == kModule) enter_scope(id, id, {});
  const bool has_attributes = check_attributes(id);
  if (op.rule && op.rule != seen_signatures_[op.signature].rule) check_rule(id);
  if (op.kind != kManualComputation) check_values(id, op.results(), "result");
  switch (op.kind) {
    case kModule:
      return;
    case kFunc:
      return check_values(id, module_.arguments(id), "argument");
    case kManualComputation:
      return check_manual_computation(id);
    case kNamedComputation:
      return check_named_computation(id);
    case kDataFlowEdge:
    case kFuncDataFlowEdge:
      return check_edge_op(id);
    case kReshard:
    case kShardingConstraint:
      return check_reshard(id);
    default:
      if (is_sdy_collective(op.kind)) return check_collective(id);
      seen_signatures_[op.signature].is_ordinary = !has_attributes;
  }
}

void SdyChecker::enter_scope(OpId owner, OpId table, Axes manual_axes) {
  outer_scopes_.push_back(scope_);
  bound_axes_.append(manual_axes);
  scope_ = {owner, table, bound_axes_.size()};
}

void SdyChecker::leave_scope() {
  scope_ = outer_scopes_.pop_back();
  bound_axes_.resize(scope_.num_bound);
}

// Returns whether there was any whose validity depends on where the op stands.
bool SdyChecker::check_attributes(OpId op) {
  bool found = false;
  for (const NamedAttr& entry : module_.attributes(op)) {
    const std::string_view name = module_.strings[entry.name];
    if (!name.starts_with("sdy.")) continue;
    const Attr& attr = module_.attrs[entry.value];
    const auto expect = [&](bool holds, const char* form) {
      if (!holds) fail(module_, op, kUnlabelled, "{} must be {}", {name, form});
    };
    if (name == "sdy.sharding") {
      expect(attr.kind == AttrKind::kShardings, "a #sdy.sharding_per_value");
      check_listed_shardings(op, attr);
      found = true;
    } else if (name == "sdy.sharding_rule") {
      expect(false, "a #sdy.op_sharding_rule");  // A real one is not among the attributes.
    } else if (name == "sdy.propagation_edges") {
      expect(is_propagation_edges(module_, attr), "a #sdy.propagation_edges");
      check_propagation_edges(op, attr);
      found = true;
    } else if (name == "sdy.block_arg_propagation_edges" ||
               name == "sdy.result_propagation_edges") {
      const auto is_edges = [&](AttrId item) {
        return is_propagation_edges(module_, module_.attrs[item]);
      };
      expect(attr.kind == AttrKind::kArray && std::ranges::all_of(attr.items, is_edges),
             "an array of #sdy.propagation_edges");
    }
  }
  return found;
}

void SdyChecker::check_listed_shardings(OpId op, const Attr& list) {
  const bool is_function = module_.ops[op].kind == OpKind::kFunc;
  const TypeIds results = is_function ? TypeIds() : module_.signature(op).results;
  if (results.empty() && list.ints.size() == 1) {
    check_sharding({op, "result", 0}, list.id<ShardingId>(), nullptr);
    return;
  }
  if (list.ints.size() != results.size()) {
    fail(module_, op, kUnlabelled, "sdy.sharding lists {} shardings for {} results",
         {list.ints.size(), results.size()});
  }
  for (uint32_t i = 0; i < results.size(); ++i) {
    check_sharding({op, "result", i}, list.id<ShardingId>(i), &module_.types[results[i]]);
  }
}

void SdyChecker::check_propagation_edges(OpId id, const Attr& attr) const {
  const Op& op = module_.ops[id];
  // The operands of an edge op's step are the edge's sources, of which there may be many. Those of
  // a function's edge op are not looked up.
  const bool is_edge_op = op.kind == OpKind::kFuncDataFlowEdge;
  const uint32_t num_results = op.kind == OpKind::kFunc ? 0 : op.num_results;
  AxisList moved;
  SmallVector<ShardingId> shardings;
  const auto note_sharding_of = [&](ValueId value) {
    const ShardingId sharding = module_.values[holder_of(value)].sharding;
    if (sharding) shardings.push_back(sharding);
  };
  for (const AttrId edge_id : edges_in(module_, attr)) {
    const Edge edge = read_edge(module_, edge_id);
    moved.push_back(edge.axis);
    for (const EdgeEnd& end : edge.ends) {
      if (op.kind == OpKind::kDataFlowEdge && !end.is_result && end.index >= 0) {
        const ValueId source = edge_source(module_, module_.operand(id, 0), end.index);
        if (source) note_sharding_of(source);
        continue;
      }
      const uint32_t count = end.is_result ? num_results : op.num_operands;
      if (end.index < 0 || end.index >= count) {
        if (is_edge_op && !end.is_result && end.index >= 0) continue;
        fail(module_, id, kUnlabelled, "a propagation edge names {}-{}, but the op has {} {}s",
             {end.role(), end.index, count, end.role()});
      }
      const auto index = static_cast<uint32_t>(end.index);
      note_sharding_of(end.is_result ? op.results()[index] : module_.operand(id, index));
    }
  }
  if (shardings.empty()) {
    fail(module_, id, kUnlabelled, "no value that the propagation edges name has a sharding");
  }
  const MeshId mesh = common_mesh(id, shardings);
  if (!mesh) {
    fail(module_, id, kUnlabelled,
         "the values that the propagation edges name have no common mesh");
  }
  const Mesh& common = module_.meshes[mesh];
  for (const AxisRef& axis : moved) {
    if (common.position_of(axis.name) < common.axes.size()) continue;
    fail(module_, id, kUnlabelled, "a propagation edge names axis {}, which the mesh lacks",
         {axis});
  }
}

void SdyChecker::check_edge_op(OpId op) const {
  const ValueId input = module_.operand(op, 0);
  if (!module_.type_of(input).has_static_shape()) {
    fail(module_, op, kUnlabelled, "the operand is {}; expected a static shape",
         {module_.type_of(input)});
  }
  if (!module_.has_one_use(input)) {
    fail(module_, op, kUnlabelled, "the operand has other uses; they must use the edge's result");
  }
  const OpId producer = module_.defining_op(input);
  const OpKind owner = module_.ops[module_.values[input].owner].kind;
  if (module_.ops[op].kind == OpKind::kFuncDataFlowEdge) {
    if (owner != (producer ? OpKind::kCall : OpKind::kFunc)) {
      fail(module_, op, kUnlabelled,
           "the operand must be an argument of a function or a result of a call");
    }
  } else if (producer && !has_trait(owner, trait::kDataFlow) &&
             info(owner).name.starts_with("sdy.")) {
    fail(module_, op, kUnlabelled, "the operand comes from {}, which has no data-flow edges",
         {info(owner).name});
  }
}

}  // namespace sf::verifier
