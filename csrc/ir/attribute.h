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
  // kDenseArray of i64, and is absent if it is empty.
  kStruct,
  kMesh,       // ints[0], a MeshId
  kSharding,   // ints[0], a ShardingId
  kShardings,  // `#sdy.sharding_per_value`: ints, ShardingIds
  kRule,       // ints[0], a RuleId
  // Axis lists of sdy, `manual_axes` among them: name, as "sdy.manual_axes"; ints, AxesIds.
  kAxes,
  kOther,  // text, the whole spelling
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
