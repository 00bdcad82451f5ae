// Ops that hand whole values on: branches, loops, tuples, futures and composites.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

// The result at `index` fits what all the branches agree on.
void check_joined_result(const OpView& op, Label label, size_t index, TypeIds first) {
  const Type& type = op.type(first[index]);
  const Type& result = op.result(index);
  if (&type == &result) return;
  Shape shape = op.shape(type);
  for (const BlockId block : op.module.blocks_of(op.id)) {
    const Type& other =
        op.type(op.module.signature(op.module.blocks[block].last_op).operands[index]);
    if (other.kind != TypeKind::kTensor) {
      return op.expect_compatible(label, "a result", result, other);
    }
    for (size_t d = 0; d < shape.size(); ++d) {
      const Dim dim = op.dim(other, d);
      if (dim.size != kDynamic && dim.size == shape[d].size) continue;
      const int64_t a = shape[d].most();
      const int64_t b = dim.most();
      shape[d] = {kDynamic, a == kDynamic || b == kDynamic ? kDynamic : std::max(a, b)};
    }
  }
  op.expect_inferred_shape(label, "a result", result, shape, type);
  op.expect_element(label, "a result", result, type);
}

void check_branches(const OpView& op, Label arguments, Label agreement, Label results) {
  op.expect_rank(kUnlabelled, "the operand", op.operand(), 0);
  const TypeIds first = op.body(op.module.ops[op.id].first_block).returned;
  for (const BlockId block : op.module.blocks_of(op.id)) {
    const Body branch = op.body(block);
    op.expect_count(arguments, "arguments of a branch", branch.arguments.size(), 0);
    op.expect_compatible(agreement, "the values returned by a later branch", branch.returned,
                         first);
  }
  op.expect_count(results, "results", op.num_results(), first.size());
  for (size_t i = 0; i < first.size(); ++i) check_joined_result(op, results, i, first);
}

bool can_be_asynchronous(OpKind kind) {
  using enum OpKind;
  constexpr OpKind kKinds[] = {
      kAllGather,        kAllReduce,     kAllToAll, kCollectiveBroadcast, kCollectivePermute,
      kCollectiveReduce, kReduceScatter, kSlice,    kDynamicSlice,        kDynamicUpdateSlice};
  return std::ranges::count(kKinds, kind) != 0;
}

bool is_namespaced(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  if (name.empty() || !is_letter(name[0])) return false;
  bool has_dot = false;
  char previous = 0;
  for (const char c : name) {
    const bool fits =
        c == '.' ? previous != '.'
                 : is_letter(c) || (c >= '0' && c <= '9') || c == '_' || (c == '$' && has_dot);
    if (!fits) return false;
    has_dot |= c == '.';
    previous = c;
  }
  return has_dot && previous != '.';
}

}  // namespace

void check_if(const OpView& op) { check_branches(op, "C1", "C2", "C3"); }

void check_case(const OpView& op) {
  if (op.signature.num_regions == 0) op.fail("C1", "it has no branches; expected at least one", {});
  check_branches(op, "C2", "C3", "C4");
}

void check_while(const OpView& op) {
  const TypeIds carried = op.signature.operands;
  const Body cond = op.body(0);
  op.expect_compatible("C1", "the arguments of cond", cond.arguments, carried);
  expect_returns_predicate(op, "C1", "cond", cond);
  const Body body = op.body(1);
  op.expect_compatible("C2", "the arguments of the body", body.arguments, carried);
  op.expect_compatible("C2", "the values returned by the body", body.returned, carried);
  op.expect_compatible("C3", "the results", op.signature.results, carried);
}

void check_tuple(const OpView& op) {
  if (same(op.result().members, op.signature.operands)) return;
  op.fail("C1", "the result is {}; expected a tuple of {}", {op.result(), op.signature.operands});
}

void check_get_tuple_element(const OpView& op) {
  const TypeIds members = op.operand().members;
  const auto index = static_cast<size_t>(op.integer("index"));
  if (index >= members.size()) {
    op.fail("C1", "index is {}, but the tuple has {} members", {index, members.size()});
  }
  if (op.signature.results[0] == members[index]) return;
  op.fail("C2", "the result is {}, but that member is {}", {op.result(), op.type(members[index])});
}

void check_async_start(const OpView& op) {
  const Block& block = op.module.blocks[op.module.ops[op.id].first_block];
  const Op& first = op.module.ops[block.first_op];
  if (first.next != block.last_op) op.fail("C1", "the body must hold one op and a return", {});
  if (!can_be_asynchronous(first.kind)) {
    op.fail("C2", "the body holds {}; expected a collective or a slice",
            {quote(op.module.name_of(block.first_op))});
  }
  const Body body = op.body();
  if (!same(body.arguments.span(), op.signature.operands)) {
    op.fail("C3", "the body takes {}, but the operands are {}",
            {body.arguments.span(), op.signature.operands});
  }
  op.expect_count("C4", "values returned by the body", body.returned.size(), 1);
  if (!same(op.result().members, body.returned)) {
    op.fail("C4", "the result is {}; expected a future of {}", {op.result(), body.returned});
  }
}

void check_async_done(const OpView& op) {
  op.expect_count(kUnlabelled, "results", op.num_results(), 1);
  op.expect_compatible("C1", "the results", op.signature.results, op.operand().members);
}

void check_composite(const OpView& op) {
  const std::string_view name = op.text("name");
  if (!is_namespaced(name)) {
    op.fail("C1", "name is {}; expected one with a namespace, as \"my_namespace.my_op\"",
            {quote(name)});
  }
}

void check_propagation_barrier(const OpView& op) {
  constexpr int64_t kBothDirections = 3;
  check_identity(op);
  if (op.integer("allowed_direction") == kBothDirections) {
    op.fail("allowed_direction is BOTH, which bars nothing; expected NONE, FORWARD or BACKWARD");
  }
}

}  // namespace sf::verifier
