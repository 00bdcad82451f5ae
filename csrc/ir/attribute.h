// Attributes: one record type for all of them. Two are equal exactly when MLIR's are.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/type.h"
#include "support/interner.h"

namespace sf {

// Each comment names the fields of Attr that the kind uses.
enum class AttrKind : uint8_t {
  kUnit,
  kInteger,     // type; ints[0], sign-extended unless the type is unsigned or i1. `true` is an i1.
  kFloat,       // type; ints[0], the bits in the type's own format
  kString,      // text, unescaped; type if one was written
  kSymbol,      // name, the root symbol; items, the nested references
  kType,        // type
  kArray,       // items
  kDictionary,  // fields, sorted by name
  kDenseArray,  // `array<i64: 1, 2>`: type, of one element; ints, as for kInteger or kFloat
  // `dense<...>` of numbers: type; text, the elements in row-major order and little-endian, each
  // padded to whole bytes (an i1 is 0 or 1). A splat holds one element.
  kDenseElements,
  kResource,  // `dense_resource<name>`, elided constants included: type; name
  kEnum,      // name, as "stablehlo.comparison_direction"; text, as "LT"
  // `#stablehlo.gather<...>` and its like: name, as "stablehlo.gather"; fields, sorted by name.
  // Fields have the names that the StableHLO specification gives them. A list of integers is a
  // kDenseArray of i64, and is absent if it is empty. The shapes that the specification lacks
  // (an integer is an i64, a list is a kArray, `?` marks an optional field):
  //
  //   stablehlo.bounds                   bounds: integers, kDynamic for `?`
  //   stablehlo.result_accuracy          atol, rtol: f64; ulps; mode: kEnum
  //   stablehlo.replica_group_mesh_axes  mesh: kSymbol or stablehlo.mesh; axes: list of axis_ref
  //   stablehlo.axis_ref                 name; sub_axis_info?: stablehlo.sub_axis_info
  //   stablehlo.sub_axis_info            pre_size; size
  //   stablehlo.mesh                     axes: list of stablehlo.mesh_axis; device_ids?: dense
  //   stablehlo.mesh_axis                name; size
  //   sdy.propagation_edges              steps: list of sdy.propagation_one_step
  //   sdy.propagation_one_step           step; edges: list of sdy.axis_to_propagation_details
  //   sdy.axis_to_propagation_details    axis: sdy.axis_ref; source; targets: sdy.edge_value_ref
  //   sdy.edge_value_ref                 type: kEnum, "operand" or "result"; index
  kStruct,
  kMesh,       // ints[0], a MeshId
  kSharding,   // ints[0], a ShardingId
  kShardings,  // `#sdy.sharding_per_value`: ints, ShardingIds
  kRule,       // ints[0], a RuleId
  // Axis lists of sdy: name; ints, AxesIds. "sdy.axis_ref", "sdy.axis_ref_list" and
  // "sdy.manual_axes" have one, and "sdy.list_of_axis_ref_lists" any number. The ints of
  // "sdy.all_to_all_param_list" are triples: an AxesId, the source and the target dimension.
  kAxes,
  kOther,  // text, the whole spelling; type, if that ends with one
};

struct NamedAttr {
  StringId name;
  AttrId value;

  bool operator==(const NamedAttr&) const = default;
};
using NamedAttrs = std::span<const NamedAttr>;

struct Attr {
  AttrKind kind = AttrKind::kUnit;
  TypeId type;
  StringId name;
  std::string_view text;
  std::span<const int64_t> ints;
  std::span<const AttrId> items;
  NamedAttrs fields;

  template <typename IdT>
  IdT id(size_t position = 0) const {
    return {static_cast<uint32_t>(ints[position])};
  }
};

uint32_t hash_of(const Attr& attr);
bool same(const Attr& a, const Attr& b);
Attr kept(const Attr& attr, Arena& arena);

}  // namespace sf
