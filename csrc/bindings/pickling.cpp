// The native half of pickling a module.
#include <bit>
#include <cstring>
#include <tuple>

#include "bindings/rows.h"
#include "ir/history.h"
#include "ir/walk.h"
#include "text/parser.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

static_assert(std::endian::native == std::endian::little, "a pickle's numbers are little-endian");
static_assert(static_cast<int>(Reduction::kMax) == 1 && static_cast<int>(Reduction::kMin) == 2,
              "a pickle holds these numbers");

FlatVector<uint32_t> unpacked(const nb::bytes& bytes) {
  FlatVector<uint32_t> numbers(bytes.size() / sizeof(uint32_t));
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.span().size_bytes());
  return numbers;
}

// Those that have a sharding. The ops come outer first; of each, the results, then the arguments.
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

// A reduction kind can outlive the last unreduced axis. Passes still compare it, but no text shows
// it. Two numbers for each such value: its position in `sharded_values`, and its kind.
FlatVector<uint32_t> unprinted_reductions(const Module& module) {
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

void restore_reductions(Module& module, std::span<const uint32_t> numbers) {
  if (numbers.empty()) return;
  const FlatVector<ValueId> values = sharded_values(module);
  for (; !numbers.empty(); numbers = numbers.subspan(2)) {
    if (numbers.size() < 2 || numbers[0] >= values.size() ||
        numbers[1] > static_cast<uint32_t>(Reduction::kMin)) {
      throw Error("the saved module is damaged: its reduction kinds don't fit it");
    }
    ShardingId& id = module.values[values[numbers[0]]].sharding;
    Sharding sharding = module.shardings[id];
    sharding.reduction = static_cast<Reduction>(numbers[1]);
    id = module.shardings.intern(sharding);
  }
}

nb::typed<nb::tuple, nb::bytes, nb::bytes, nb::bytes, nb::bytes> history(const Handle& handle) {
  const auto [sites, uses, reductions] = call_core(handle, [&](const Control&) {
    return std::tuple(site_history(*handle), use_history(*handle), unprinted_reductions(*handle));
  });
  const std::string_view source = handle->source->text;
  return nb::make_tuple(nb::bytes(source.data(), source.size()), to_words(sites), to_words(uses),
                        to_words(reductions));
}

// It does not verify. The module was verified when it was read; the debug options may since have
// added edges that the verifier refuses, and a later release's verifier may be stricter.
Handle restore(const nb::bytes& text, const nb::str& file, const nb::bytes& source,
               const nb::bytes& sites, const nb::bytes& uses, const nb::bytes& reductions,
               const Limits& limits) {
  const SourceText saved = borrow(text, nb::str("<pickle>"));
  const SourceText original = borrow(source, file);
  const FlatVector<uint32_t> site_numbers = unpacked(sites);
  const FlatVector<uint32_t> use_numbers = unpacked(uses);
  const FlatVector<uint32_t> reduction_numbers = unpacked(reductions);
  // The generic form spells out a few levels that the pretty form, which passed, may leave out.
  Limits relaxed = limits;
  relaxed.nesting_depth += std::min<uint32_t>(8, UINT32_MAX - limits.nesting_depth);
  return call_core(saved, relaxed, [&](const Control& control) {
    auto module = std::make_shared<Module>(parse(saved, {}, control));
    restore_reductions(*module, reduction_numbers.span());
    restore_history(*module, original, site_numbers.span(), use_numbers.span());
    return Handle{std::move(module), limits};
  });
}

}  // namespace

void bind_pickling(nb::module_& m) {
  m.def("history", &history, "module"_a);
  m.def("restore", &restore, "text"_a, "file"_a, "source"_a, "sites"_a, "uses"_a, "reductions"_a,
        "limits"_a);
}

}  // namespace sf::bindings
