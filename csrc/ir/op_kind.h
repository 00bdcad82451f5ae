// The ops that we know. Each is a row of ops.def, and each folder switches on a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sf {

// As wide as its neighbour in Op, so that every compiler packs them.
enum class OpKind : uint32_t {
#define SF_OP(kind, ...) k##kind,
#include "ir/ops.def"
};

constexpr size_t kNumOpKinds = 0
#define SF_OP(...) +1  // NOLINT(bugprone-macro-parentheses)
#include "ir/ops.def"
    ;
static_assert(kNumOpKinds <= 256, "Op::kind has eight bits");

// The shape of an op's pretty form; text/syntax/op_formats.cpp spells each out.
enum class Syntax : uint8_t {
  kGeneric,     // It has no pretty form.
  kSameType,    // `%a, %b : T`, or with a function type if the types differ
  kFunctional,  // `%a, %b : (T, U) -> V`
  kOneType,     // `%a : T`
  kArrow,       // `%a, %b : T, U -> V`
  kCast,        // `%a : T to U`
  kConstant,    // `dense<1> : T`
  kDimension,   // `%a, %b, dim = 0 : (T, U) -> V`
  // The rest are named for an op that has them.
  kBroadcast,
  kBroadcastInDim,
  kCall,
  kChloScan,
  kChloTopK,
  kCholesky,
  kCompare,
  kComplex,
  kComposite,
  kConvolution,
  kCustomCall,
  kDataFlowEdge,
  kDot,
  kDotGeneral,
  kDynamicIota,
  kDynamicSlice,
  kEinsum,
  kFft,
  kFunc,
  kFuncReturn,
  kGetTupleElement,
  kIota,
  kManualComputation,
  kMhloTopk,
  kModule,
  kNamedComputation,
  kOptimizationBarrier,
  kPad,
  kPropagationBarrier,
  kReduce,
  kReducePrecision,
  kReplicatedToUnreduced,
  kReshard,
  kReturn,
  kReverse,
  kRng,
  kRngBitGenerator,
  kSdyAllGather,
  kSdyAllReduce,
  kSdyAllSlice,
  kSdyAllToAll,
  kSdyCollectivePermute,
  kSdyMesh,
  kSdyReduceScatter,
  kSelect,
  kShardedToUnreduced,
  kShardingGroup,
  kSlice,
  kTranspose,
  kTuple,
  kWhile,
};

// How an op's built-in sharding rule is made.
enum class RuleKind : uint8_t {
  kNone,
  kElementwise,
  kSpecial,  // by a function of its own
};

namespace trait {
constexpr uint8_t kNone = 0;
constexpr uint8_t kKept = 1 << 0;         // Propagation does not erase it when it is unused.
constexpr uint8_t kTerminator = 1 << 1;   // It ends a block.
constexpr uint8_t kElementwise = 1 << 2;  // As op priorities and conflict resolution see it.
constexpr uint8_t kTransparent = 1 << 3;  // Of constant operands, it makes a constant expression.
constexpr uint8_t kOwnSharding = 1 << 4;  // Its results' shardings are not an `sdy.sharding` list.
constexpr uint8_t kDataFlow = 1 << 5;     // Shardings cross it along data-flow edges.
constexpr uint8_t kConstant = 1 << 6;
constexpr uint8_t kPointwise = kElementwise | kTransparent;
}  // namespace trait

constexpr int8_t kAny = -1;

struct OpInfo {
  std::string_view name;
  int8_t num_operands;  // Each of the three may be kAny.
  int8_t num_results;
  int8_t num_regions;
  Syntax syntax;
  RuleKind rule;
  uint8_t traits;
  std::string_view attributes;  // The inherent ones, separated by spaces; `?` ends an optional one.
};

extern const OpInfo kOps[kNumOpKinds];

inline const OpInfo& info(OpKind kind) { return kOps[static_cast<size_t>(kind)]; }
inline bool has_trait(OpKind kind, uint8_t traits) { return (info(kind).traits & traits) != 0; }

}  // namespace sf
