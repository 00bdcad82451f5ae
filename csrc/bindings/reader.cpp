// `_core.Reader`: the records of a module by id, for the views of `stablehlo_fast.ir`.
#include <nanobind/stl/string_view.h>

#include "bindings/rows.h"
#include "ir/homes.h"
#include "ir/walk.h"
#include "text/printer.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;
using namespace std::string_view_literals;

struct Reader {
  explicit Reader(const Handle& handle) : owner(handle.module), module(*owner) {}

  std::shared_ptr<const Module> owner;
  const Module& module;

  nb::object text_or_none(StringId id) const {
    return id ? to_python(module.strings[id]) : nb::none();
  }
  Row names_of(NamedAttrs fields) const {
    return row_of(fields, [&](const NamedAttr& field) { return module.strings[field.name]; });
  }
  Row axes(AxesId id) const {
    return row_of(module.axes[id], [&](const AxisRef& axis) {
      return row(module.strings[axis.name], axis.pre_size, axis.size);
    });
  }

  Row op(uint32_t index) const {
    const OpId id = checked(module.ops, index);
    const Op& op = module.ops[id];
    return row(op.signature, text_or_none(op.symbol), op.rule, op.site, module.parent_op(id),
               op.first_result.index, uint32_t{op.num_results});
  }
  Row operands(uint32_t op) const {
    return row_of(module.ops[checked(module.ops, op)].operands(),
                  [&](UseId use) { return module.uses[use].value; });
  }
  Row blocks_of(uint32_t op) const {
    return row_of(module.blocks_of(checked(module.ops, op)),
                  [&](BlockId block) { return row(module.blocks[block].region, block); });
  }
  bool has_body(uint32_t index) const {
    const OpId op = checked(module.ops, index);
    return module.ops[op].first_block && module.has_body(op);
  }
  Row walk(uint32_t root, std::string_view name, bool inner_first) const {
    FlatVector<OpId> found;
    const auto visit = [&](OpId op) {
      if (name.empty() || module.name_of(op) == name) found.push_back(op);
    };
    if (inner_first) {
      walk_inner_first(module, checked(module.ops, root), visit);
    } else {
      walk_outer_first(module, checked(module.ops, root), visit);
    }
    return row_of(found);
  }

  Row arguments(uint32_t block) const {
    const IdRange<ValueId> values = module.blocks[checked(module.blocks, block)].arguments;
    return row(values.first.index, values.size());
  }
  Row ops_in(uint32_t block) const { return row_of(module.ops_in(checked(module.blocks, block))); }

  ValueId owned_value(uint32_t index) const {
    const ValueId id = checked(module.values, index);
    if (!module.values[id].owner) throw nb::index_error("this value belongs to no op");
    return id;
  }
  Row value(uint32_t index) const {
    const ValueId id = owned_value(index);
    const Value& value = module.values[id];
    const bool is_argument = !module.defining_op(id);
    const IdRange<ValueId> siblings = is_argument ? module.blocks[module.block_of(id)].arguments
                                                  : module.ops[value.owner].results();
    return row(value.type, value.sharding, value.owner, siblings.position_of(id), is_argument,
               module.site_of(id));
  }
  Row uses(uint32_t value) const {
    return row_of(module.uses_of(checked(module.values, value)),
                  [&](UseId use) { return row(module.uses[use].user, module.operand_index(use)); });
  }
  // The value that holds its sharding during propagation; itself if none does.
  uint32_t home(uint32_t value) const {
    const ValueId home = home_of(module, owned_value(value));
    return home ? home.index : value;
  }

  Row signature(uint32_t index) const {
    const Signature& signature = module.signatures[checked(module.signatures, index)];
    NamedAttrList all(signature.attributes);
    if (signature.properties) all.append(module.attrs[signature.properties].fields);
    const bool is_known = signature.kind != OpKind::kUnknown;
    return row(is_known ? info(signature.kind).name : module.strings[signature.name],
               signature.num_regions, names_of(all),
               row_of(all, [](const NamedAttr& entry) { return entry.value; }));
  }

  Row type(uint32_t index) const {
    constexpr std::string_view kKinds[] = {"integer", "index",    "float",  "complex", "quantized",
                                           "tensor",  "tensor",   "buffer", "tuple",   "token",
                                           "future",  "function", "other"};
    static_assert(std::size(kKinds) == static_cast<size_t>(TypeKind::kOther) + 1);
    const Type& type = module.types[checked(module.types, index)];
    const bool is_ranked = type.kind == TypeKind::kTensor || type.kind == TypeKind::kBuffer;
    const Row shape =
        row_of(type.shape, [](int64_t size) { return or_none(size != kDynamic, size); });
    nb::object quantization = nb::none();
    if (const Quantization* q = type.quantization) {
      quantization = row(q->expressed, row_of(q->scales), row_of(q->zero_points),
                         or_none(q->dimension >= 0, q->dimension), q->storage_min, q->storage_max);
    }
    return row(type.spelling, kKinds[static_cast<size_t>(type.kind)],
               type.signedness == Signedness::kUnsigned, type.width, or_none(is_ranked, shape),
               type.element, type.encoding, row_of(type.members), quantization);
  }

  // A kind, the attributes inside it, and what else that kind needs.
  Row attribute(uint32_t index) const {
    const Attr& attr = module.attrs[checked(module.attrs, index)];
    const Row leaf = nb::tuple();
    switch (attr.kind) {
      case AttrKind::kUnit:
        return row("unit"sv, leaf);
      case AttrKind::kInteger:
      case AttrKind::kFloat:
        return row("number"sv, leaf, attr.type, row_of(attr.ints));
      case AttrKind::kDenseArray:
        return row("numbers"sv, leaf, attr.type, row_of(attr.ints));
      case AttrKind::kString:
      case AttrKind::kEnum:
        return row("text"sv, leaf, attr.text);
      case AttrKind::kSymbol:
        return row("text"sv, row_of(attr.items), module.strings[attr.name]);
      case AttrKind::kType:
        return row("type"sv, leaf, attr.type);
      case AttrKind::kArray:
        return row("array"sv, row_of(attr.items));
      case AttrKind::kDictionary:
      case AttrKind::kStruct:
        return row("fields"sv, row_of(attr.fields, [](const NamedAttr& it) { return it.value; }),
                   names_of(attr.fields), text_or_none(attr.name));
      case AttrKind::kDenseElements:
      case AttrKind::kResource:
        return row("dense"sv, leaf, attr.type, text_or_none(attr.name));
      case AttrKind::kMesh:
        return row("mesh"sv, leaf, row_of(attr.ints));
      case AttrKind::kSharding:
        return row("sharding"sv, leaf, row_of(attr.ints));
      case AttrKind::kShardings:
        return row("shardings"sv, leaf, row_of(attr.ints));
      case AttrKind::kRule:
        return row("rule"sv, leaf, row_of(attr.ints));
      case AttrKind::kAxes:
        if (module.strings[attr.name] == "sdy.all_to_all_param_list") break;  // Not only axes.
        return row("axes"sv, leaf, module.strings[attr.name], row_of(attr.ints, [&](int64_t id) {
                     return axes({static_cast<uint32_t>(id)});
                   }));
      case AttrKind::kOther:
        break;
    }
    return row("other"sv, leaf, print_attribute(module, {index}));
  }
  // In hexadecimal digits. None if the text has no such blob, as for an elided constant.
  nb::object resource(uint32_t attribute) const {
    const StringId name = module.attrs[checked(module.attrs, attribute)].name;
    for (const Resource& blob : module.source->resources) {
      if (blob.name == name) return to_str(blob.hex);
    }
    return nb::none();
  }
  nb::bytes elements(uint32_t attribute) const {
    const std::string_view bytes = module.attrs[checked(module.attrs, attribute)].text;
    return nb::bytes(bytes.data(), bytes.size());
  }

  Row mesh(uint32_t index) const {
    const Mesh& mesh = module.meshes[checked(module.meshes, index)];
    const auto sized = [&](const MeshAxis& axis) {
      return row(module.strings[axis.name], axis.size);
    };
    return row(row_of(mesh.axes, sized), row_of(mesh.device_ids));
  }
  Row sharding(uint32_t index) const {
    constexpr std::string_view kReductions[] = {"sum", "max", "min"};
    const ShardingId id = checked(module.shardings, index);
    const Sharding& sharding = module.shardings[id];
    const Row dims = row_of(sharding.dims, [&](const DimSharding& dim) {
      return row(axes(dim.axes), !dim.closed, or_none(dim.priority != kNoPriority, dim.priority));
    });
    return row(print_sharding(module, id), text_or_none(sharding.mesh.symbol),
               sharding.mesh.inlined, dims, axes(sharding.replicated), axes(sharding.unreduced),
               kReductions[static_cast<size_t>(sharding.reduction)]);
  }
  Row rule(uint32_t index) const {
    constexpr std::string_view kKinds[] = {"plain", "reduction", "need_replication", "permutation"};
    const RuleId id = checked(module.rules, index);
    const Rule& rule = module.rules[id];
    const Row factors = row_of(rule.factors, [&](const Factor& factor) {
      return row(factor.size, kKinds[static_cast<size_t>(factor.kind)], factor.blocked);
    });
    nb::list tensors;
    for (uint32_t tensor = 0; tensor < rule.num_tensors(); ++tensor) {
      nb::list dims;
      for (uint32_t dim = 0; dim < rule.rank(tensor); ++dim) {
        dims.append(row_of(rule.factors_of(tensor, dim)));
      }
      tensors.append(nb::tuple(dims));
    }
    return row(print_rule(module, id), factors, nb::tuple(tensors), rule.num_operands, rule.custom);
  }

  Row site(uint32_t index) const {
    const Site& site = module.source->sites[checked(module.source->sites, index)];
    return row(or_none(site.offset.bytes <= module.source->text.size(), site.offset.bytes),
               site.location);
  }
  Row location(uint32_t index) const {
    constexpr std::string_view kKinds[] = {"unknown", "file", "name", "callsite", "fused"};
    const Location& at = module.source->locations[checked(module.source->locations, index)];
    return row(kKinds[static_cast<size_t>(at.kind)], at.text, at.line,
               or_none(at.column != Location::kNotGiven, at.column), row_of(at.children));
  }
  nb::bytes line_starts() const {
    const std::string_view text = module.source->text;
    FlatVector<uint32_t> starts{0};
    for (size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;) {
      starts.push_back(static_cast<uint32_t>(++at));
    }
    return to_words(starts);
  }
};

}  // namespace

void bind_reader(nb::module_& m) {
  nb::class_<Reader>(m, "Reader")
      .def(nb::init<const Handle&>(), "module"_a)
      .def_prop_ro("root", [](const Reader& self) { return self.module.root.index; })
      .def("op", &Reader::op)
      .def("operands", &Reader::operands)
      .def("blocks_of", &Reader::blocks_of)
      .def("has_body", &Reader::has_body)
      .def("walk", &Reader::walk, "root"_a, "name"_a, "inner_first"_a = false)
      .def("arguments", &Reader::arguments)
      .def("ops_in", &Reader::ops_in)
      .def("value", &Reader::value)
      .def("uses", &Reader::uses)
      .def("home", &Reader::home)
      .def("signature", &Reader::signature)
      .def("type", &Reader::type)
      .def("attribute", &Reader::attribute)
      .def("resource", &Reader::resource)
      .def("elements", &Reader::elements)
      .def("mesh", &Reader::mesh)
      .def("sharding", &Reader::sharding)
      .def("rule", &Reader::rule)
      .def("site", &Reader::site)
      .def("location", &Reader::location)
      .def("line_starts", &Reader::line_starts);
}

}  // namespace sf::bindings
