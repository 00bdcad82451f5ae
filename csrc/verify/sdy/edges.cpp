#include "verify/sdy/edges.h"

#include "verify/message.h"

namespace sf::verifier {

SmallVector<AttrId> edges_in(const Module& module, const Attr& attr) {
  SmallVector<AttrId> edges;
  for (const AttrId step : items_of(module, attr.fields, "steps")) {
    edges.append(items_of(module, module.attrs[step].fields, "edges"));
  }
  return edges;
}

Edge read_edge(const Module& module, AttrId edge) {
  const Attr& attr = module.attrs[edge];
  Edge found{module.axes[module.find(attr.fields, "axis")->id<AxesId>()][0]};
  const auto add = [&](NamedAttrs end) {
    found.ends.push_back(
        {module.find_text(end, "type") == "result", module.find_integer(end, "index")});
  };
  add(module.find_fields(attr.fields, "source"));
  for (const AttrId target : items_of(module, attr.fields, "targets")) {
    add(module.attrs[target].fields);
  }
  return found;
}

std::string problem_with_edges(const Module& module, const Attr& attr) {
  SmallVector<int64_t> steps;
  for (const AttrId step : items_of(module, attr.fields, "steps")) {
    steps.push_back(module.find_integer(module.attrs[step].fields, "step"));
  }
  std::ranges::sort(steps);
  if (!steps.empty() && steps[0] < 0) {
    return format(module, "the propagation edges have the negative step {}", {steps[0]});
  }
  if (const int64_t* twice = std::ranges::adjacent_find(steps); twice != steps.end()) {
    return format(module, "the propagation edges list step {} twice", {*twice});
  }
  for (const AttrId id : edges_in(module, attr)) {
    Edge edge = read_edge(module, id);
    std::ranges::sort(edge.ends);
    if (const EdgeEnd* twice = std::ranges::adjacent_find(edge.ends); twice != edge.ends.end()) {
      return format(module, "a propagation edge of axis {} names {}-{} twice",
                    {edge.axis, twice->role(), twice->index});
    }
  }
  return {};
}

}  // namespace sf::verifier
