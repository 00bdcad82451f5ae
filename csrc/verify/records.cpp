#include "verify/records.h"

#include <bit>
#include <cfloat>

#include "ir/walk.h"
#include "verify/message.h"
#include "verify/sdy/edges.h"
#include "verify/type_sets.h"

namespace sf::verifier {
namespace {

// Each `problem_with` returns an empty string for a good record.
using Problem = std::string;

struct FloatRange {
  std::string_view type;
  double least;
  double most;
};
constexpr FloatRange kFloatRanges[] = {
    {"f32", 0x1p-149, FLT_MAX}, {"f64", 0x1p-1074, DBL_MAX},    {"bf16", 0x1p-133, 0x1.fep127},
    {"f16", 0x1p-24, 65504},    {"f8E5M2", 0x1p-16, 57344},     {"f8E5M2FNUZ", 0x1p-17, 57344},
    {"f8E4M3", 0x1p-9, 240},    {"f8E4M3FN", 0x1p-9, 448},      {"f8E4M3FNUZ", 0x1p-10, 240},
    {"f8E3M4", 0x1p-6, 15.5},   {"f8E4M3B11FNUZ", 0x1p-13, 30}, {"f8E8M0FNU", 0x1p-127, 0x1p127},
    {"f6E2M3FN", 0x1p-3, 7.5},  {"f6E3M2FN", 0x1p-4, 28},       {"f4E2M1FN", 0.5, 6},
};

Problem problem_with_quantized(const Module& module, const Type& type) {
  const Quantization& quantization = *type.quantization;
  if (quantization.storage_min >= quantization.storage_max) {
    return format(module, "the storage minimum of {} is not below its maximum (quantized type C3)",
                  {type});
  }
  const int64_t values = int64_t{1} << type.width;
  const int64_t least = type.signedness == Signedness::kUnsigned ? 0 : -values / 2;
  if (quantization.storage_min < least || quantization.storage_max >= least + values) {
    return format(module, "the storage range of {} must lie in [{}, {}] (quantized type C3)",
                  {type, least, least + values - 1});
  }
  const std::string_view expressed = module.types[quantization.expressed].spelling;
  const FloatRange* range = std::ranges::find(kFloatRanges, expressed, &FloatRange::type);
  if (range == std::end(kFloatRanges)) range = &kFloatRanges[1];
  for (const double scale : quantization.scales) {
    if (scale >= range->least && scale <= range->most) continue;
    return format(module, "a scale of {} is not a positive, finite {} (quantized type C5, C6)",
                  {type, expressed});
  }
  return {};
}

Problem problem_with_bounds(const Module& module, const Type& type) {
  if (!has_bounds(module, type)) return {};
  const Ints bounds = bounds_of(module, type);
  if (bounds.size() != type.rank()) {
    return format(module, "{} has {} bounds; expected one for each of its {} dimensions",
                  {type, bounds.size(), type.rank()});
  }
  for (uint32_t d = 0; d < type.rank(); ++d) {
    if (type.shape[d] == kDynamic || bounds[d] == kDynamic) continue;
    return format(module, "dimension {} of {} is static, so its bound must be ?", {d, type});
  }
  return {};
}

Problem problem_with(const Module& module, const Type& type) {
  if (type.kind == TypeKind::kQuantized) return problem_with_quantized(module, type);
  if (type.encoding) return problem_with_bounds(module, type);
  if (type.kind == TypeKind::kBuffer && module.types[type.element].quantization != nullptr) {
    return format(module, "a memref cannot hold {}", {module.types[type.element]});
  }
  if (type.kind != TypeKind::kFuture) return {};
  for (const TypeId member : type.members) {
    if (module.types[member].kind == TypeKind::kTensor) continue;
    return format(module, "a future holds ranked tensors, not {}", {module.types[member]});
  }
  return {};
}

Problem problem_with(const Module& module, const Mesh& mesh) {
  int64_t devices = 1;
  SmallVector<StringId> names;
  for (const MeshAxis& axis : mesh.axes) {
    if (axis.size < 1) {
      return format(module, "mesh axis {} has size {}; expected at least 1",
                    {axis.name, axis.size});
    }
    if (axis.size > INT64_MAX / devices) return "the mesh has more than 2^63 - 1 devices";
    devices *= axis.size;
    names.push_back(axis.name);
  }
  std::ranges::sort(names);
  if (const StringId* twice = std::ranges::adjacent_find(names); twice != names.end()) {
    return format(module, "the mesh has two axes named {}", {*twice});
  }

  if (mesh.device_ids.empty()) return {};
  if (std::ssize(mesh.device_ids) != devices) {
    return format(module, "the mesh lists {} device ids; its axes call for {}",
                  {mesh.device_ids.size(), devices});
  }
  FlatVector<bool> seen(mesh.device_ids.size());
  for (const int64_t id : mesh.device_ids) {
    if (id < 0) return format(module, "the device id {} is negative", {id});
    if (mesh.axes.empty()) continue;
    if (id >= devices || std::exchange(seen[static_cast<size_t>(id)], true)) {
      return format(module, "the device ids {} are not a permutation of 0 to {}",
                    {mesh.device_ids, devices - 1});
    }
  }
  return {};
}

Problem problem_with_accuracy(const Module& module, NamedAttrs fields) {
  bool has_tolerance = false;
  for (const std::string_view name : {"atol", "rtol", "ulps"}) {
    // The sign bit of a double is that of its bits as an integer.
    const Ints bits = module.find_ints(fields, name);
    if (bits.empty()) continue;
    if (bits[0] < 0) return concat("the result accuracy has a negative ", name);
    has_tolerance |= bits[0] != 0;
  }
  const std::string_view mode = module.find_text(fields, "mode");
  if (!has_tolerance || mode == "TOLERANCE") return {};
  return concat("a result accuracy of mode ", mode, " has no tolerances; they need mode TOLERANCE");
}

bool is_known_algorithm(std::string_view lhs, std::string_view rhs, std::string_view sum,
                        int64_t operations, bool imprecise) {
  const auto is_f8 = [](std::string_view type) {
    return type.starts_with("f8") && !type.ends_with("FNU");
  };
  if (is_f8(lhs) && is_f8(rhs) && sum == "f32" && operations == 1) return true;
  if (lhs != rhs || imprecise) return false;
  if (operations == 1) {
    if (sum == lhs) return lhs == "bf16" || lhs == "f16" || lhs == "f32" || lhs == "f64";
    return sum == "f32" && (lhs == "bf16" || lhs == "f16" || lhs == "tf32");
  }
  if (sum != "f32") return false;
  if (lhs == "bf16") return operations == 3 || operations == 6 || operations == 9;
  if (lhs == "f8E4M3FN") return operations == 3 || operations == 4;
  return lhs == "tf32" && operations == 3;
}

Problem problem_with_algorithm(const Module& module, NamedAttrs fields) {
  constexpr std::string_view kCounts[] = {"lhs_component_count", "rhs_component_count",
                                          "num_primitive_operations"};
  int64_t counts[3] = {};
  for (size_t i = 0; i < 3; ++i) {
    counts[i] = module.find_integer(fields, kCounts[i]);
    if (counts[i] > 0) continue;
    return format(module, "the dot algorithm has {} = {}; expected at least 1 (dot_general C{})",
                  {kCounts[i], counts[i], 22 + i});
  }
  const auto type = [&](std::string_view name) {
    const Attr* attr = module.find(fields, name);
    return attr != nullptr && attr->type ? module.types[attr->type].spelling : "none";
  };
  const std::string_view lhs = type("lhs_precision_type");
  const std::string_view rhs = type("rhs_precision_type");
  const std::string_view sum = type("accumulation_type");
  const bool imprecise = module.find_integer(fields, "allow_imprecise_accumulation") != 0;
  if (counts[0] == 1 && counts[1] == 1 && is_known_algorithm(lhs, rhs, sum, counts[2], imprecise)) {
    return {};
  }
  return format(
      module,
      "no hardware is known to run a dot algorithm of {} x {} into {} with {} and {} "
      "components, {} operations and {} accumulation",
      {lhs, rhs, sum, counts[0], counts[1], counts[2], imprecise ? "imprecise" : "precise"});
}

Problem problem_with_groups(const Module& module, NamedAttrs fields) {
  const auto is_struct = [&](const Attr& attr, std::string_view name) {
    return attr.kind == AttrKind::kStruct && module.strings[attr.name] == name;
  };
  const Attr* given = module.find(fields, "mesh");
  const Attr mesh = given != nullptr ? *given : Attr();
  const Attr* axes = module.find(fields, "axes");
  if (axes == nullptr || axes->kind != AttrKind::kArray) {
    return "the axes of the replica groups must be an array";
  }
  if (mesh.kind == AttrKind::kSymbol && mesh.items.empty()) return {};
  if (!is_struct(mesh, "stablehlo.mesh")) {
    return "the mesh of the replica groups must be a flat symbol or a #stablehlo.mesh";
  }
  SmallVector<AttrId> names;
  for (const AttrId axis : items_of(module, mesh.fields, "axes")) {
    names.push_back(module.find_id(module.attrs[axis].fields, "name"));
  }
  std::ranges::sort(names);
  for (const AttrId id : axes->items) {
    const Attr& axis = module.attrs[id];
    if (!is_struct(axis, "stablehlo.axis_ref")) {
      return "each axis of the replica groups must be a #stablehlo.axis_ref";
    }
    if (std::ranges::binary_search(names, module.find_id(axis.fields, "name"))) continue;
    return concat("the mesh of the replica groups has no axis ",
                  quote(module.find_text(axis.fields, "name")));
  }
  return {};
}

Problem problem_with_device_ids(const Module& module, NamedAttrs fields) {
  const Attr* ids = module.find(fields, "device_ids");
  if (ids == nullptr) return {};
  if (ids->kind == AttrKind::kDenseElements) {
    const TypeKind element = module.types[module.types[ids->type].element].kind;
    if (element == TypeKind::kInteger || element == TypeKind::kIndex) return {};
  }
  return "the device_ids of a #stablehlo.mesh must be dense<...> of integers";
}

Problem problem_with(const Module& module, const Attr& attr) {
  if (is_propagation_edges(module, attr)) return problem_with_edges(module, attr);
  if (attr.kind != AttrKind::kStruct) return {};
  const std::string_view name = module.strings[attr.name];
  if (name == "stablehlo.result_accuracy") return problem_with_accuracy(module, attr.fields);
  if (name == "stablehlo.replica_group_mesh_axes") return problem_with_groups(module, attr.fields);
  if (name == "stablehlo.mesh") return problem_with_device_ids(module, attr.fields);
  if (name == "stablehlo.dot_algorithm") return problem_with_algorithm(module, attr.fields);
  return {};
}

// The records that hold one bad record, however deep.
class Taint {
 public:
  explicit Taint(const Module& module)
      : module_(module), types_(module.types.size()), attrs_(module.attrs.size()) {}

  Taint& add(TypeId id) { return types_[id] = true, *this; }
  Taint& add(AttrId id) { return attrs_[id] = true, *this; }
  Taint& add(MeshId id) { return mesh_ = id, *this; }

  [[noreturn]] void blame_first_op(const Problem& problem) {
    // A record is interned after those that it holds.
    for (const TypeId id : module_.types.ids()) {
      const Type& type = module_.types[id];
      types_[id] |= has(type.element) || has_any(type.members);
    }
    for (const AttrId id : module_.attrs.ids()) attrs_[id] |= holds_bad(module_.attrs[id]);
    const auto blame = [&](OpId op) {
      if (mentions_bad(op)) fail(module_, op, kUnlabelled, "{}", {problem});
    };
    blame(module_.root);
    walk_outer_first(module_, module_.root, blame);
    throw Error(problem);
  }

 private:
  bool has(TypeId id) const { return id && types_[id]; }
  bool has(AttrId id) const { return id && attrs_[id]; }
  bool has(NamedAttr entry) const { return has(entry.value); }
  bool has(ShardingId id) const {
    return id && mesh_ && module_.shardings[id].mesh.inlined == mesh_;
  }
  bool has(ValueId id) const {
    return has(module_.values[id].type) || has(module_.values[id].sharding);
  }
  template <typename Range>
  bool has_any(const Range& items) const {
    for (const auto item : items) {
      if (has(item)) return true;
    }
    return false;
  }

  bool holds_bad(const Attr& attr) const {
    if (attr.kind == AttrKind::kMesh) return attr.id<MeshId>() == mesh_;
    return has(attr.type) || has_any(attr.items) || has_any(attr.fields);
  }

  bool mentions_bad(OpId op) const {
    for (const BlockId block : module_.blocks_of(op)) {
      if (has_any(module_.blocks[block].arguments)) return true;
    }
    return has_any(module_.ops[op].results()) || has_any(module_.attributes(op)) ||
           has(module_.signature(op).properties);
  }

  const Module& module_;
  Store<TypeId, bool> types_;
  Store<AttrId, bool> attrs_;
  MeshId mesh_;
};

template <typename Table>
void check_table(const Module& module, const Table& table) {
  for (const auto id : table.ids()) {
    const Problem problem = problem_with(module, table[id]);
    if (!problem.empty()) Taint(module).add(id).blame_first_op(problem);
  }
}

}  // namespace

void check_records(const Module& module) {
  check_table(module, module.types);
  check_table(module, module.attrs);
  check_table(module, module.meshes);
}

}  // namespace sf::verifier
