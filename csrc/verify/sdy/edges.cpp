#include "verify/sdy/edges.h"

#include <charconv>

#include "verify/message.h"

namespace sf::verifier {
namespace {

// Takes `word` and the number after it from the front of `text`, if they are there.
bool take(std::string_view& text, std::string_view word, int64_t& number) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  std::from_chars(text.data(), text.data() + text.size(), number);
  return true;
}

}  // namespace

Edges read_edges(std::string_view text) {
  Edges found;
  while (!text.empty()) {
    int64_t number = 0;
    const bool is_result = text[0] == 'r';
    if (text[0] == '"') {
      const size_t length = std::min(text.find('"', 1), text.size() - 1) + 1;
      found.edges.push_back({text.substr(0, length)});
      text.remove_prefix(length);
    } else if (take(text, "step-", number)) {
      found.steps.push_back(number);
    } else if (!found.edges.empty() && take(text, is_result ? "result-" : "operand-", number)) {
      found.edges.back().ends.push_back({is_result, number});
    } else {
      text.remove_prefix(1);
    }
  }
  return found;
}

std::string problem_with_edges(const Module& module, std::string_view text) {
  auto [steps, edges] = read_edges(text);
  std::ranges::sort(steps);
  if (!steps.empty() && steps[0] < 0) {
    return format(module, "the propagation edges have the negative step {}", {steps[0]});
  }
  if (const auto twice = std::ranges::adjacent_find(steps); twice != steps.end()) {
    return format(module, "the propagation edges list step {} twice", {*twice});
  }
  for (Edge& edge : edges) {
    std::ranges::sort(edge.ends);
    if (const auto twice = std::ranges::adjacent_find(edge.ends); twice != edge.ends.end()) {
      return format(module, "a propagation edge of axis {} names {}-{} twice",
                    {edge.axis, twice->is_result ? "result" : "operand", twice->index});
    }
  }
  return {};
}

}  // namespace sf::verifier
