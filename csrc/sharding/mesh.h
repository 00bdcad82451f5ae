// Meshes, and references to their axes.
#pragma once

#include <cstdint>
#include <span>

#include "support/interner.h"

namespace sf {

struct MeshAxis {
  StringId name;
  int64_t size = 1;

  bool operator==(const MeshAxis&) const = default;
};

// The verifier makes sure that the product of the sizes fits an int64_t.
struct Mesh {
  std::span<const MeshAxis> axes;
  std::span<const int64_t> device_ids;

  bool is_empty() const { return axes.empty() && device_ids.empty(); }
  bool is_single_device() const { return axes.empty() && device_ids.size() == 1; }
  int64_t num_devices() const;
  // Both are for any name: a missing axis has position `axes.size()` and size 1.
  size_t position_of(StringId name) const;
  int64_t size_of(StringId name) const;
};
using MeshId = Id<struct MeshTag>;

uint32_t hash_of(const Mesh& mesh);
bool same(const Mesh& a, const Mesh& b);
Mesh kept(const Mesh& mesh, Arena& arena);

// A whole axis `"x"`, or the sub-axis `"x":(pre_size)size`.
struct AxisRef {
  StringId name;
  int64_t pre_size = 1;
  int64_t size = 0;  // Zero for a whole axis, whose size only a mesh knows.

  bool is_sub_axis() const { return size != 0; }
  bool operator==(const AxisRef&) const = default;
};

// Axis references from major to minor.
using Axes = std::span<const AxisRef>;
using AxesId = Id<struct AxesTag>;
constexpr AxesId kNoAxes{0};

uint32_t hash_of(Axes axes);

}  // namespace sf
