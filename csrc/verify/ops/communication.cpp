// Ops that exchange data with other processes or with the host.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

constexpr int64_t kPadding = -1;  // Fills up the shorter ones among groups of unequal size.

// Of a splat, no more than four: enough to find it repeats, however large its shape.
IntList leading_elements(const OpView& op, const Attr& dense) {
  const auto count = static_cast<size_t>(op.product(op.type(dense.type).shape));
  IntList elements(std::min(count, std::max<size_t>(dense.text.size() / sizeof(int64_t), 4)));
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = op.module.dense_integer(dense, i);
  return elements;
}

// Sorts `ids`.
void expect_unique(const OpView& op, Label label, const char* what, IntList& ids) {
  std::ranges::sort(ids);
  if (const int64_t* twice = std::ranges::adjacent_find(ids); twice != ids.end()) {
    op.fail(label, "{} {} twice", {what, *twice});
  }
}

struct GroupRules {
  Label unique;
  Label range;
  bool may_be_padded = false;
  bool may_leave_out = false;  // Not every process from 0 up need be in a group.
};

// Returns the shape of the list of groups; nothing if they are given by a mesh's axes.
Ints check_replica_groups(const OpView& op, GroupRules rules) {
  const Attr& groups = *op.attribute("replica_groups");
  if (groups.kind != AttrKind::kDenseElements) return {};
  op.expect_rank(kUnlabelled, "replica_groups", op.type(groups.type), 2);
  IntList ids = leading_elements(op, groups);
  if (ids.empty() && op.attribute("use_global_device_ids") != nullptr) {
    op.fail("with use_global_device_ids, replica_groups cannot be empty");
  }
  if (rules.may_be_padded) {
    ids.resize(static_cast<size_t>(std::remove(ids.begin(), ids.end(), kPadding) - ids.begin()));
  }
  expect_unique(op, rules.unique, "replica_groups has the id", ids);
  if (!ids.empty() && ids[0] < 0) {
    op.fail(rules.range, "replica_groups has the negative id {}", {ids[0]});
  }
  if (!ids.empty() && !rules.may_leave_out && ids.back() >= ids.size()) {
    op.fail(rules.range, "replica_groups has the id {}; expected its {} ids to count from 0",
            {ids.back(), ids.size()});
  }
  return op.type(groups.type).shape;
}

int64_t channel_field(const OpView& op, const char* name) {
  return op.module.find_integer(op.module.find_fields(op.signature.attributes, "channel_handle"),
                                name);
}

void check_channel(const OpView& op, Label label, int64_t least) {
  if (op.attribute("use_global_device_ids") == nullptr || channel_field(op, "handle") >= least) {
    return;
  }
  op.fail(label, "with use_global_device_ids the channel's handle must be positive, not {}",
          {channel_field(op, "handle")});
}

// Returns the operands that hold data: all but the roots, if those are dynamic.
TypeIds check_data_operands(const OpView& op, Label label) {
  TypeIds data = op.signature.operands;
  const bool has_root = op.signature.kind == OpKind::kCollectiveBroadcast ||
                        op.signature.kind == OpKind::kCollectiveReduce;
  if (has_root && op.attribute("has_dynamic_root") != nullptr) {
    if (data.size() < 2) {
      op.fail("with has_dynamic_root it takes at least one operand and then the roots");
    }
    const Type& roots = op.type(data.back());
    data = data.first(data.size() - 1);
    const Type& root = op.element(roots);
    if (roots.rank() != 1 || root.kind != TypeKind::kInteger || root.width != 32 ||
        roots.shape[0] != std::ssize(data)) {
      op.fail("the roots are {}; expected tensor<{}xi32>, one for each other operand",
              {roots, data.size()});
    }
  }
  if (has_root && data.empty()) op.fail("it has no operands; expected at least one");
  op.expect_count(label, "results", op.num_results(), data.size());
  return data;
}

void check_reduced_copies(const OpView& op, Label body_label, Label shape_label,
                          Label element_label) {
  const TypeIds data = check_data_operands(op, shape_label);
  const Body body = op.body();
  for (size_t i = 0; i < data.size(); ++i) {
    check_reducer(op, body_label, body, data.subspan(i, 1), data.subspan(i, 1));
    op.expect_shape(shape_label, "a result", op.result(i), op.operand(i).shape);
    op.expect_element(element_label, "a result", op.result(i), op.type(body.returned[0]));
  }
}

// `whole` is made of copies of `part` along `dim`.
void expect_multiple(const OpView& op, Label shape_label, Label label, const Type& part,
                     const Type& whole, size_t dim) {
  IntList shape(part.shape);
  shape[dim] = kDynamic;
  if (!shapes_can_be_equal(whole, {.kind = TypeKind::kTensor, .shape = shape})) {
    op.fail(shape_label, "{} and {} may differ only in dimension {}", {part, whole, dim});
  }
  const int64_t size = part.shape[dim];
  if (size == 0) op.fail(label, "dimension {} of {} cannot be empty", {dim, part});
  if (size == kDynamic || whole.shape[dim] == kDynamic || whole.shape[dim] % size == 0) return;
  op.fail(label, "dimension {} of {} is not a multiple of that of {}", {dim, whole, part});
}

void check_payload_and_token(const OpView& op, const char* role, TypeIds types, bool is_specified) {
  const auto label = [&](Label text) { return is_specified ? text : kUnlabelled; };
  if (types.empty()) op.fail(label("C1"), "it has no {}s; expected at least a token", {role});
  for (size_t i = 0; i < types.size(); ++i) {
    const bool is_last = i + 1 == types.size();
    if (is_last == (op.type(types[i]).kind == TypeKind::kToken)) continue;
    op.fail(label(is_last ? "C3" : "C2"), "{} {} is {}; expected tensors, and a token last",
            {role, i, op.type(types[i])});
  }
}

void check_channel_type(const OpView& op, int64_t host_type, const char* host_name) {
  constexpr int64_t kDeviceToDevice = 1;
  const bool is_host = op.integer("is_host_transfer") != 0;
  const int64_t expected = is_host ? host_type : kDeviceToDevice;
  if (channel_field(op, "type") == expected) return;
  op.fail("C5", "the channel has type {}; with is_host_transfer = {} it must be {} ({})",
          {channel_field(op, "type"), is_host ? "true" : "false", expected,
           is_host ? host_name : "DEVICE_TO_DEVICE"});
}

}  // namespace

void check_all_gather(const OpView& op) {
  check_replica_groups(op, {"C2", "C4"});
  check_channel(op, "C5", 0);
  for (size_t i = 0, count = check_data_operands(op, "C6").size(); i < count; ++i) {
    const size_t dim = op.expect_dim("C1", "all_gather_dim", op.operand(i).rank());
    expect_multiple(op, "C6", "C6", op.operand(i), op.result(i), dim);
    op.expect_same_element("C6", "a result", op.result(i), op.operand(i));
  }
}

void check_all_reduce(const OpView& op) {
  check_replica_groups(op, {.unique = "C1", .range = "C3", .may_be_padded = true});
  check_channel(op, "C4", 1);
  check_reduced_copies(op, "C5", "C6", "C7");
}

void check_collective_reduce(const OpView& op) {
  check_replica_groups(op, {.may_be_padded = true});
  check_channel(op, kUnlabelled, 1);
  check_reduced_copies(op, kUnlabelled, kUnlabelled, kUnlabelled);
}

void check_all_to_all(const OpView& op) {
  const int64_t parts = op.integer("split_count");
  const Ints groups = check_replica_groups(op, {"C5", "C7"});
  if (!groups.empty() && groups[1] != parts) {
    op.fail("C8", "each replica group has {} members; expected split_count, {}",
            {groups[1], parts});
  }
  for (size_t i = 0, count = check_data_operands(op, "C9").size(); i < count; ++i) {
    Shape shape = op.shape(op.operand(i));
    Dim& split = shape[op.expect_dim("C1", "split_dimension", shape.size())];
    Dim& joined = shape[op.expect_dim("C3", "concat_dimension", shape.size())];
    if (split.size != kDynamic && split.size % parts != 0) {
      op.fail("C2", "the split dimension has size {}, which split_count = {} does not divide",
              {split.size, parts});
    }
    if (split.most() != kDynamic) split.most() /= parts;
    if (joined.most() != kDynamic) joined.most() = op.multiply(joined.most(), parts);
    op.expect_shape("C9", "a result", op.result(i), shape);
    op.expect_same_element("C9", "a result", op.result(i), op.operand(i));
  }
}

void check_reduce_scatter(const OpView& op) {
  check_replica_groups(op, {"C3", "C5"});
  check_channel(op, "C6", 1);
  const Body body = op.body();
  check_reducer(op, "C7", body, op.signature.operands, op.signature.operands);
  const size_t dim = op.expect_dim("C2", "scatter_dimension", op.operand().rank());
  op.expect_rank("C8", "the result", op.result(), op.operand().rank());
  // MLIR looks no further.
  if (op.operand().shape[dim] == kDynamic || op.result().shape[dim] == kDynamic) return;
  if (op.operand().shape[dim] == 0) {
    op.fail("C1", "dimension {} of {} cannot be empty", {dim, op.operand()});
  }
  expect_multiple(op, "C8", "C1", op.result(), op.operand(), dim);
  op.expect_same_element("C9", "the result", op.result(), op.type(body.returned[0]));
}

void check_collective_broadcast(const OpView& op) {
  check_replica_groups(op, {.unique = "C1", .range = "C2", .may_leave_out = true});
  op.expect_compatible("C3", "the results", op.signature.results, check_data_operands(op, "C3"));
}

void check_collective_permute(const OpView& op) {
  const Attr& pairs = *op.attribute("source_target_pairs");
  const Ints shape = op.type(pairs.type).shape;
  if (shape.size() != 2 || shape[1] != 2) {
    op.fail("C1", "source_target_pairs has the shape {}; expected [N, 2]", {shape});
  }
  const IntList ids = leading_elements(op, pairs);
  op.expect_at_least("C4", {ids, "source_target_pairs"}, 0);
  for (size_t end = 0; end < 2; ++end) {
    IntList column;
    for (size_t i = end; i < ids.size(); i += 2) column.push_back(ids[i]);
    expect_unique(op, end == 0 ? "C2" : "C3",
                  end == 0 ? "the pairs have the source" : "the pairs have the target", column);
  }
  op.expect_result("C5", "C5", op.shape(op.operand()));
}

void check_infeed(const OpView& op) {
  check_payload_and_token(op, "result", op.signature.results, true);
  const Attr* layouts = op.attribute("layout");
  if (layouts == nullptr) return;
  op.expect_count(kUnlabelled, "layouts", layouts->items.size(), op.num_results() - 1);
  const auto is_integer = [&](AttrId id) { return op.module.attrs[id].kind == AttrKind::kInteger; };
  for (const AttrId id : layouts->items) {
    const Attr& layout = op.module.attrs[id];
    if (layout.kind == AttrKind::kArray && std::ranges::all_of(layout.items, is_integer)) continue;
    op.fail("each item of layout must be an array of integers");
  }
}

void check_outfeed(const OpView& op) {
  check_payload_and_token(op, "operand", op.signature.operands, false);
}

void check_recv(const OpView& op) {
  check_payload_and_token(op, "result", op.signature.results, false);
  check_channel_type(op, 3, "HOST_TO_DEVICE");
}

void check_send(const OpView& op) {
  check_outfeed(op);
  check_channel_type(op, 2, "DEVICE_TO_HOST");
}

}  // namespace sf::verifier
