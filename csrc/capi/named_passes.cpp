#include "capi/named_passes.h"

#include <algorithm>
#include <string>

#include "capi/errors.h"

namespace sf::capi {
namespace {

// Where the value of an option goes.
struct Option {
  std::string_view name;
  bool* flag = nullptr;
  Strategies* strategies = nullptr;  // With neither, it is a switch that has no effect.
};

std::vector<Option> options_of(Pass& pass) {
  using enum PassKind;
  PropagationOptions& propagation = pass.propagation;
  std::vector<Option> options;
  switch (pass.kind) {
    case kLiftInlinedMeshes:
      return {{"use-single-device-mesh-names", &pass.single_device_mesh_names}};
    case kUnflattenCallGraph:
      return {{"dedup-functions-fully", &pass.dedup_functions_fully}};
    case kSinkDataFlowEdges:
      return {{"sink-debug-sharding-origins", &pass.sink_origins},
              {"sink-debug-propagation-edge-sharding", &pass.sink_propagation_edges}};
    case kUserPriorityPropagate:
    case kOpPriorityPropagate:
      options.push_back({"run-op-priority-propagation", &propagation.op_priorities});
      [[fallthrough]];
    case kAggressivePropagate:
      options.push_back({"propagation-strategy", nullptr, &propagation.strategies});
      [[fallthrough]];
    case kBasicPropagate:
      options.push_back({"keep-sharding-rules", &propagation.keep_rules});
      [[fallthrough]];
    case kPopulateOpShardingRules:
      options.push_back({"conservative-propagation", &propagation.conservative});
      options.push_back({"xla-rules", &propagation.xla_rules});
      options.push_back({"shardy-generates-device-code"});
      return options;
    default:
      return options;
  }
}

[[noreturn]] void refuse_value(const Option& option, std::string_view value,
                               std::string_view expected) {
  throw BadArgument("bad value ", quote(value), " for option ", quote(option.name), ": expected ",
                    expected);
}

void set(const Option& option, std::string_view value) {
  if (option.strategies == nullptr) {
    if (value != "true" && value != "false") refuse_value(option, value, "true or false");
    if (option.flag) *option.flag = value == "true";
  } else if (value == "basic") {
    *option.strategies = Strategies::kBasic;
  } else if (value == "aggressive") {
    *option.strategies = Strategies::kAggressive;
  } else if (value == "basic-then-aggressive") {
    *option.strategies = Strategies::kBasicThenAggressive;
  } else {
    refuse_value(option, value, "basic, aggressive or basic-then-aggressive");
  }
}

const Option& find(std::string_view owner, const std::vector<Option>& options,
                   std::string_view name) {
  std::string known;
  for (const Option& option : options) {
    if (option.name == name) return option;
    known += concat(known.empty() ? "" : ", ", option.name);
  }
  throw BadArgument(owner, " has no option ", quote(name), " in the C interface; it takes ",
                    known.empty() ? "none" : known);
}

void read_options(std::string_view owner, const std::vector<Option>& options,
                  std::string_view list) {
  constexpr std::string_view kSpaces = " \t\r\n";
  for (size_t start = 0, end = 0; (start = list.find_first_not_of(kSpaces, end)) != list.npos;) {
    end = std::min(list.find_first_of(kSpaces, start), list.size());
    const std::string_view item = list.substr(start, end - start);
    const size_t equals = item.find('=');
    set(find(owner, options, item.substr(0, equals)),
        equals == item.npos ? "true" : item.substr(equals + 1));
  }
}

}  // namespace

std::vector<Pass> passes_named(std::string_view name, std::string_view options) {
  if (name == "sdy-import-pipeline") {
    read_options(name, {}, options);
    return import_pipeline();
  }
  if (name == "sdy-propagation-pipeline") {
    bool dedup = false;
    read_options(name, {{"dedup-functions-fully", &dedup}}, options);
    return propagation_pipeline(dedup);
  }
  for (const PassInfo& info : all_passes()) {
    if (info.name != name) continue;
    Pass pass{info.kind};
    read_options(name, options_of(pass), options);
    return {pass};
  }
  throw BadArgument("unknown pass ", quote(name));
}

std::vector<Pass> propagation_passes(std::string_view options) {
  Pass wanted{PassKind::kUserPriorityPropagate};
  std::vector<Option> known = options_of(wanted);
  known.push_back({"dedup-functions-fully", &wanted.dedup_functions_fully});
  read_options("propagate", known, options);

  std::vector<Pass> passes = propagation_pipeline(wanted.dedup_functions_fully);
  // Here, keeping the rules means not dropping them at the end: later passes read them anyway.
  if (wanted.propagation.keep_rules) {
    std::erase_if(passes,
                  [](const Pass& pass) { return pass.kind == PassKind::kDropShardingRules; });
  }
  wanted.propagation.keep_rules = true;
  for (Pass& pass : passes) {
    if (pass.kind == wanted.kind) pass.propagation = wanted.propagation;
  }
  return passes;
}

}  // namespace sf::capi
