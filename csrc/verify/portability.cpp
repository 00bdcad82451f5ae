#include "verify/portability.h"

#include <map>

#include "ir/walk.h"
#include "text/syntax/format.h"

namespace sf {
namespace {

bool is_portable_op(const Module& module, OpId op) {
  const std::string_view name = info(module.ops[op].kind).name;
  return name.starts_with("stablehlo.") || name.starts_with("func.") ||
         name.starts_with("builtin.");
}

class TieFinder {
 public:
  explicit TieFinder(const Module& module) : module_(module) {}

  void visit(OpId id) {
    const Op& op = module_.ops[id];
    offset_ = module_.offset_of(id);
    if (!is_portable_op(module_, id)) note(Tie::Kind::kOp, module_.name_of(id));
    if (op.kind == OpKind::kCustomCall) {
      note(Tie::Kind::kCustomCall, module_.find_text(module_.attributes(id), "call_target_name"));
    }
    // We cannot tell which attributes belong to an unknown op, and it is listed already.
    if (op.kind == OpKind::kUnknown) return;
    if (op.rule) note(Tie::Kind::kAttribute, "sdy.sharding_rule");
    if (op.kind == OpKind::kFunc) {
      note_shardings(module_.arguments(id));
      note_shardings(op.results());
    } else if (op.num_results != 0 && !has_trait(op.kind, trait::kOwnSharding)) {
      note_shardings({op.first_result, 1});
    }
    for (const NamedAttr& entry : module_.attributes(id)) note_attribute(op.kind, entry);
  }

  std::vector<Tie> finish() const {
    std::vector<std::pair<Key, Count>> sorted(counts_.begin(), counts_.end());
    std::ranges::stable_sort(sorted, {},
                             [](const auto& entry) { return entry.second.first.bytes; });
    const std::string_view source = module_.source->text;
    std::vector<Tie> ties;
    uint32_t line = 1;
    size_t counted = 0;
    for (const auto& [key, count] : sorted) {
      const bool has_place = count.first.bytes <= source.size();
      for (; has_place && counted < count.first.bytes; ++counted) {
        line += source[counted] == '\n' ? 1 : 0;
      }
      ties.push_back({key.first, std::string(key.second), count.total, has_place ? line : 0});
    }
    return ties;
  }

 private:
  using Key = std::pair<Tie::Kind, std::string_view>;
  struct Count {
    uint64_t total = 0;
    Offset first;
  };

  void note(Tie::Kind kind, std::string_view name) {
    Count& count = counts_[{kind, name}];
    ++count.total;
    count.first.bytes = std::min(count.first.bytes, offset_.bytes);
  }

  void note_shardings(IdRange<ValueId> values) {
    for (const ValueId value : values) {
      if (module_.values[value].sharding) note(Tie::Kind::kAttribute, "sdy.sharding");
    }
  }

  void note_attribute(OpKind kind, NamedAttr entry) {
    const std::string_view name = module_.strings[entry.name];
    if (!text::has_word(info(kind).attributes, name)) return note(Tie::Kind::kAttribute, name);
    if (name != "arg_attrs" && name != "res_attrs") return;
    for (const AttrId dictionary : module_.attrs[entry.value].items) {
      for (const NamedAttr& field : module_.attrs[dictionary].fields) {
        note(Tie::Kind::kAttribute, module_.strings[field.name]);
      }
    }
  }

  const Module& module_;
  Offset offset_;
  std::map<Key, Count> counts_;
};

}  // namespace

std::vector<Tie> find_ties(const Module& module) {
  TieFinder finder(module);
  finder.visit(module.root);
  walk_outer_first(module, module.root, [&](OpId op) { finder.visit(op); });
  return finder.finish();
}

}  // namespace sf
