// Types. Two are equal exactly when MLIR prints them alike.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/interner.h"

namespace sf {

using TypeId = Id<struct TypeTag>;
using AttrId = Id<struct AttrTag>;

constexpr int64_t kDynamic = INT64_MIN;

enum class TypeKind : uint8_t {
  kInteger,  // i1 included
  kIndex,
  kFloat,  // The spelling tells the formats of one width apart.
  kComplex,
  kQuantized,
  kTensor,  // ranked
  kUnrankedTensor,
  kBuffer,  // a ranked memref
  kTuple,
  kToken,
  kFuture,
  kFunction,
  kOther,  // Known only by its spelling.
};

enum class Signedness : uint8_t { kSignless, kSigned, kUnsigned };

// `!quant.uniform<...>`. The storage type's width and sign are those of the Type itself.
struct Quantization {
  TypeId expressed;
  int32_t dimension = -1;  // Negative unless each slice along one dimension has its own scale.
  int64_t storage_min = 0;
  int64_t storage_max = 0;
  std::span<const double> scales;
  std::span<const int64_t> zero_points;
};

struct Type {
  std::string_view spelling;  // As MLIR prints it. Everything below follows from it.
  TypeKind kind = TypeKind::kOther;
  Signedness signedness = Signedness::kSignless;
  uint32_t width = 0;       // Bits of an integer, a float, or a quantized type's storage.
  TypeId element;           // Of a tensor, buffer or complex type; a quantized type's storage.
  AttrId encoding;          // Of a tensor, such as `#stablehlo.bounds<4, ?>`.
  uint32_t num_inputs = 0;  // Of a function type: how many of `members` are inputs.
  std::span<const int64_t> shape;
  std::span<const TypeId> members;  // Of a tuple, future or function type.
  const Quantization* quantization = nullptr;

  uint32_t rank() const { return static_cast<uint32_t>(shape.size()); }
  bool is_shaped() const {
    return kind == TypeKind::kTensor || kind == TypeKind::kUnrankedTensor ||
           kind == TypeKind::kBuffer;
  }
  // Ranked, and without a dynamic dimension.
  bool has_static_shape() const {
    bool is_static = kind == TypeKind::kTensor || kind == TypeKind::kBuffer;
    for (const int64_t size : shape) is_static &= size != kDynamic;
    return is_static;
  }
};

uint32_t hash_of(const Type& type);
bool same(const Type& a, const Type& b);
Type kept(const Type& type, Arena& arena);

}  // namespace sf
