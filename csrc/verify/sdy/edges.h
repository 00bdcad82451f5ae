// `#sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>`, which the IR keeps as
// the text that MLIR prints.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace sf::verifier {

struct EdgeEnd {
  bool is_result = false;
  int64_t index = 0;

  auto operator<=>(const EdgeEnd&) const = default;
};

// How one axis moved in one step.
struct Edge {
  std::string_view axis;      // In quotes, as printed.
  std::vector<EdgeEnd> ends;  // The source, then the targets.
};

struct Edges {
  std::vector<int64_t> steps;
  std::vector<Edge> edges;
};

inline bool is_propagation_edges(const Attr& attr) {
  return attr.kind == AttrKind::kOther && attr.text.starts_with("#sdy.propagation_edges<");
}

Edges read_edges(std::string_view text);

// What is wrong with the attribute wherever it stands, or an empty string.
std::string problem_with_edges(const Module& module, std::string_view text);

}  // namespace sf::verifier
