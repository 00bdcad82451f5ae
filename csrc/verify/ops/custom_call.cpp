// `stablehlo.custom_call`: its configuration, layouts, aliases and buffers.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

void check_backend_config(const OpView& op) {
  constexpr int64_t kTypedFfi = 4;
  const Attr* config = op.attribute("backend_config");
  const bool is_typed = op.integer("api_version") == kTypedFfi;
  if (config == nullptr || is_typed == (config->kind == AttrKind::kDictionary)) return;
  op.fail("backend_config must be a dictionary if api_version is 4, and a string otherwise");
}

void check_layout_list(const OpView& op, const char* name, const Attr& layouts, TypeIds types) {
  if (layouts.items.size() != types.size()) {
    op.fail("{} has {} entries for {} values", {name, layouts.items.size(), types.size()});
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const Type& type = op.type(types[i]);
    const Attr& layout = op.module.attrs[layouts.items[i]];
    const int64_t length = op.type(layout.type).shape[0];
    if (type.kind == TypeKind::kTuple) op.fail("{} cannot describe the tuple {}", {name, type});
    if (type.kind == TypeKind::kUnrankedTensor) continue;
    if (length != type.rank()) {
      op.fail("entry {} of {} lists {} dimensions for {}", {i, name, length, type});
    }
    IntList order;
    for (size_t d = 0; d < type.rank(); ++d) order.push_back(op.module.dense_integer(layout, d));
    op.expect_dims(kUnlabelled, kUnlabelled, {order, name}, type.rank());
  }
}

void check_layouts(const OpView& op) {
  const Attr* operands = op.attribute("operand_layouts");
  const Attr* results = op.attribute("result_layouts");
  if (operands == nullptr && results == nullptr) return;
  if (operands == nullptr || results == nullptr) {
    op.fail("operand_layouts and result_layouts must be given together");
  }
  const bool is_packed = op.num_results() == 1 && op.result().kind == TypeKind::kTuple;
  check_layout_list(op, "operand_layouts", *operands, op.signature.operands);
  check_layout_list(op, "result_layouts", *results,
                    is_packed ? op.result().members : op.signature.results);
}

// Follows `path` into `whole`. Several results count as one tuple.
const Type& part_of(const OpView& op, const Type& whole, NamedInts path) {
  const Type* part = &whole;
  for (const int64_t index : path) {
    if (part->kind != TypeKind::kTuple || index < 0 || index >= std::ssize(part->members)) {
      op.fail("in an alias, {} {} names no member of {}", {path.name, Ints(path), whole});
    }
    part = &op.type(part->members[static_cast<size_t>(index)]);
  }
  return *part;
}

size_t count_buffers(const OpView& op, TypeIds types) {
  size_t count = 0;
  SmallVector<TypeId> pending(types);
  while (!pending.empty()) {
    const Type& type = op.type(pending.pop_back());
    count += type.kind == TypeKind::kBuffer ? 1 : 0;
    pending.append(type.members);
  }
  return count;
}

// Returns the paths of the aliased buffers among the results.
SmallVector<Ints> check_aliases(const OpView& op) {
  SmallVector<Ints> buffers;
  const Attr* aliases = op.attribute("output_operand_aliases");
  if (aliases == nullptr) return buffers;
  const Type packed{
      .spelling = "the results", .kind = TypeKind::kTuple, .members = op.signature.results};
  for (const AttrId id : aliases->items) {
    const NamedAttrs fields = op.module.attrs[id].fields;
    const int64_t index = op.module.find_integer(fields, "operand_index");
    if (index < 0 || std::cmp_greater_equal(index, op.num_operands())) {
      op.fail("an alias names operand {}, but there are {}", {index, op.num_operands()});
    }
    const NamedInts from = op.ints(fields, "operand_tuple_indices");
    const NamedInts to = op.ints(fields, "output_tuple_indices");
    const Type& input = part_of(op, op.operand(static_cast<size_t>(index)), from);
    const Type& output = part_of(op, op.num_results() == 1 ? op.result() : packed, to);
    const bool is_whole =
        &output == &packed && input.kind == TypeKind::kTuple && same(input.members, output.members);
    if (&input != &output && !is_whole) {
      op.fail("an alias joins {} to {}; expected one type", {input, output});
    }
    if (output.kind == TypeKind::kBuffer) buffers.push_back(to);
  }
  return buffers;
}

// Returns whether the target is one of the three that make and end buffers.
bool check_buffer_target(const OpView& op) {
  const std::string_view target = op.text("call_target_name");
  if (target != "CreateBuffer" && target != "Pin" && target != "Unpin") return false;
  op.expect_count(kUnlabelled, "operands", op.num_operands(), target == "CreateBuffer" ? 0 : 1);
  op.expect_count(kUnlabelled, "results", op.num_results(), 1);
  const bool unpins = target == "Unpin";
  const Type& buffer = unpins ? op.operand() : op.result();
  if (buffer.kind != TypeKind::kBuffer) op.fail("{} needs a memref, not {}", {target, buffer});
  if (op.num_operands() == 0) return true;
  const Type& tensor = unpins ? op.result() : op.operand();
  if (tensor.kind == TypeKind::kBuffer || !shapes_can_be_equal(tensor, buffer) ||
      tensor.element != buffer.element) {
    op.fail("{} pairs {} with {}; expected a tensor of that shape and element type",
            {target, buffer, tensor});
  }
  return true;
}

}  // namespace

void check_custom_call(const OpView& op) {
  check_backend_config(op);
  check_layouts(op);
  SmallVector<Ints> aliased = check_aliases(op);
  if (check_buffer_target(op)) return;
  std::ranges::sort(aliased, std::ranges::lexicographical_compare);
  const Ints* end = std::ranges::unique(aliased, std::ranges::equal).begin();
  if (std::cmp_not_equal(count_buffers(op, op.signature.results), end - aliased.begin())) {
    op.fail("each buffer among the results must be in one of the output_operand_aliases");
  }
}

}  // namespace sf::verifier
