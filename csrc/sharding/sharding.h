// The sharding of one tensor: `<@mesh, [{"x"}, {"y", ?}p1], replicated={"z"}>`.
#pragma once

#include <cstdint>
#include <span>

#include "sharding/mesh.h"

namespace sf {

constexpr int64_t kNoPriority = -1;

struct DimSharding {
  AxesId axes = kNoAxes;
  bool closed = false;
  int64_t priority = kNoPriority;

  bool operator==(const DimSharding&) const = default;
};

// How the partial values along the unreduced axes combine.
enum class Reduction : uint8_t { kSum, kMax, kMin };

// Exactly one of the two is set.
struct MeshRef {
  StringId symbol;
  MeshId inlined;

  explicit operator bool() const { return symbol || inlined; }
  bool operator==(const MeshRef&) const = default;
};

struct Sharding {
  MeshRef mesh;
  std::span<const DimSharding> dims;
  AxesId replicated = kNoAxes;
  AxesId unreduced = kNoAxes;
  Reduction reduction = Reduction::kSum;
};
using ShardingId = Id<struct ShardingTag>;
using DimList = SmallVector<DimSharding>;

uint32_t hash_of(const Sharding& sharding);
bool same(const Sharding& a, const Sharding& b);
Sharding kept(const Sharding& sharding, Arena& arena);

}  // namespace sf
