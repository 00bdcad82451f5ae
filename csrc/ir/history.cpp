#include "ir/history.h"

#include <utility>

#include "ir/walk.h"

namespace sf {
namespace {

static_assert(static_cast<int>(Reduction::kMax) == 1 && static_cast<int>(Reduction::kMin) == 2,
              "a pickle holds these numbers");

template <typename Visit>
void for_each_op(const Module& module, Visit visit) {
  visit(module.root);
  walk_outer_first(module, module.root, visit);
}

FlatVector<UseId> uses_in_order(const Module& module) {
  FlatVector<UseId> uses;
  for_each_op(module, [&](OpId op) {
    for (const UseId use : module.ops[op].operands()) uses.push_back(use);
  });
  return uses;
}

FlatVector<ValueId> sharded_values(const Module& module) {
  FlatVector<ValueId> values;
  const auto add = [&](IdRange<ValueId> range) {
    for (const ValueId value : range) {
      if (module.values[value].sharding) values.push_back(value);
    }
  };
  walk_outer_first(module, module.root, [&](OpId op) {
    add(module.ops[op].results());
    for (const BlockId block : module.blocks_of(op)) add(module.blocks[block].arguments);
  });
  return values;
}

FlatVector<uint32_t> site_history(const Module& module) {
  FlatVector<uint32_t> numbers;
  const auto record = [&](SiteId site) {
    numbers.push_back(module.offset_of(site).bytes);
    numbers.push_back(site && module.source->sites[site].location ? 1 : 0);
  };
  for_each_op(module, [&](OpId op) {
    record(module.ops[op].site);
    for (const BlockId block : module.blocks_of(op)) {
      for (const ValueId value : module.blocks[block].arguments) record(module.site_of(value));
    }
  });
  return numbers;
}

FlatVector<uint32_t> use_history(const Module& module) {
  const FlatVector<UseId> uses = uses_in_order(module);
  Store<UseId, uint32_t> numbers(module.uses.size());
  for (uint32_t number = 0; number < uses.size(); ++number) numbers[uses[number]] = number;

  FlatVector<uint32_t> order;
  for (const UseId oldest : uses) {
    if (module.uses[oldest].next) continue;
    for (UseId use = oldest; use; use = module.uses[use].previous) order.push_back(numbers[use]);
  }
  return order;
}

FlatVector<uint32_t> reduction_history(const Module& module) {
  const FlatVector<ValueId> values = sharded_values(module);
  FlatVector<uint32_t> numbers;
  for (uint32_t position = 0; position < values.size(); ++position) {
    const Sharding& sharding = module.shardings[module.values[values[position]].sharding];
    if (sharding.unreduced != kNoAxes || sharding.reduction == Reduction::kSum) continue;
    numbers.push_back(position);
    numbers.push_back(static_cast<uint32_t>(sharding.reduction));
  }
  return numbers;
}

[[noreturn]] void refuse() { throw Error("the saved module is damaged: its parts don't agree"); }

void restore_sites(Module& module, SourceText original, std::span<const uint32_t> numbers) {
  auto source = std::make_shared<Source>();
  source->locations = module.source->locations;
  source->resources = module.source->resources;
  source->name = std::move(original.name);
  source->text = original.text;
  // The module's tables may point into the text that it was parsed from.
  using Owners = std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>;
  source->owner = std::make_shared<Owners>(std::move(original.owner), module.source->owner);

  const auto restore = [&](SiteId parsed) {
    if (numbers.size() < 2) refuse();
    const LocId location = parsed && numbers[1] ? module.source->sites[parsed].location : LocId();
    const SiteId site = source->sites.add({{numbers[0]}, location});
    numbers = numbers.subspan(2);
    return site;
  };
  for_each_op(module, [&](OpId op) {
    module.ops[op].site = restore(module.ops[op].site);
    for (const BlockId block : module.blocks_of(op)) {
      const SiteId first = source->sites.next_id();
      for (const ValueId value : module.blocks[block].arguments) restore(module.site_of(value));
      module.blocks[block].first_argument_site = first;
    }
  });
  if (!numbers.empty()) refuse();
  module.source = std::move(source);
}

void restore_uses(Module& module, std::span<const uint32_t> numbers) {
  const FlatVector<UseId> uses = uses_in_order(module);
  if (numbers.size() != uses.size()) refuse();
  for (const uint32_t number : numbers) {
    if (number >= uses.size()) refuse();
    module.set_operand(uses[number], module.uses[uses[number]].value);
  }
}

void restore_reductions(Module& module, std::span<const uint32_t> numbers) {
  if (numbers.empty()) return;
  const FlatVector<ValueId> values = sharded_values(module);
  for (; !numbers.empty(); numbers = numbers.subspan(2)) {
    if (numbers.size() < 2 || numbers[0] >= values.size() ||
        numbers[1] > static_cast<uint32_t>(Reduction::kMin)) {
      refuse();
    }
    ShardingId& id = module.values[values[numbers[0]]].sharding;
    Sharding sharding = module.shardings[id];
    sharding.reduction = static_cast<Reduction>(numbers[1]);
    id = module.shardings.intern(sharding);
  }
}

}  // namespace

History history_of(const Module& module) {
  return {site_history(module), use_history(module), reduction_history(module)};
}

void restore_history(Module& module, SourceText original, const History& history) {
  restore_reductions(module, history.reductions);
  restore_uses(module, history.uses);
  restore_sites(module, std::move(original), history.sites);
}

}  // namespace sf
