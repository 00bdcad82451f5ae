// `#sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>`.
#pragma once

#include <string>

#include "ir/module.h"

namespace sf::verifier {

struct EdgeEnd {
  bool is_result = false;
  int64_t index = 0;

  const char* role() const { return is_result ? "result" : "operand"; }
  auto operator<=>(const EdgeEnd&) const = default;
};

// How one axis moved in one step.
struct Edge {
  AxisRef axis;
  SmallVector<EdgeEnd> ends;  // The source, then the targets.
};

inline bool is_propagation_edges(const Module& module, const Attr& attr) {
  return attr.kind == AttrKind::kStruct && module.strings[attr.name] == "sdy.propagation_edges";
}

// The items of a struct's field that is a list; an empty one may be absent.
inline std::span<const AttrId> items_of(const Module& module, NamedAttrs fields,
                                        std::string_view name) {
  const Attr* list = module.find(fields, name);
  return list != nullptr ? list->items : std::span<const AttrId>();
}

// Those of all steps.
SmallVector<AttrId> edges_in(const Module& module, const Attr& attr);
Edge read_edge(const Module& module, AttrId edge);

// What is wrong with the attribute wherever it stands, or an empty string.
std::string problem_with_edges(const Module& module, const Attr& attr);

}  // namespace sf::verifier
