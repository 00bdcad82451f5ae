#include "factor/projection.h"

#include <numeric>

namespace sf {

const Sharding& Projection::sharding(uint32_t tensor) const {
  static constexpr Sharding kNone;
  return shardings_[tensor] ? tables_.shardings[shardings_[tensor]] : kNone;
}

// Equal meshes may have different names. The first name is the one that changed tensors get.
bool Projection::choose_mesh() {
  mesh_ref_ = {};
  for (const ShardingId id : shardings_) {
    if (!id) continue;
    const MeshRef ref = tables_.shardings[id].mesh;
    if (ref == mesh_ref_) continue;
    const Mesh& mesh = symbols_.mesh(ref);
    if (mesh.is_empty()) continue;
    if (mesh_ref_ && &mesh != mesh_) return false;
    if (!mesh_ref_) {
      mesh_ref_ = ref;
      mesh_ = &mesh;
    }
  }
  return mesh_ref_ && !mesh_->axes.empty();
}

bool Projection::project(const Rule& rule, std::span<const ShardingId> shardings) {
  rule_ = &rule;
  shardings_ = shardings;
  if (!choose_mesh()) return false;

  slots_.clear();
  Slot* const slots = slots_.extend(rule.dim_factors.size());
  const uint32_t* const factors = rule.dim_factors.data();
  const uint32_t* dim_start = rule.dim_starts.data();
  uint32_t at = 0;
  for (uint32_t tensor = 0; tensor < rule.num_tensors(); ++tensor) {
    const std::span<const DimSharding> dims = sharding(tensor).dims;
    for (uint32_t dim = 0, rank = rule.rank(tensor); dim < rank; ++dim) {
      const DimSharding given = dim < dims.size() ? dims[dim] : DimSharding();
      const uint32_t end = *++dim_start;
      Slot* const first = slots + at;
      for (; at + 1 < end; ++at) {
        slots[at] = {.tensor = tensor, .factor = factors[at], .closed = given.closed};
      }
      slots[at] = {.tensor = tensor,
                   .factor = factors[at],
                   .axes = given.axes,
                   .closed = given.closed,
                   .minor_most = true};
      if (slots + at++ != first && given.axes != kNoAxes) deal_out({first, slots + at});
    }
  }

  first_of_factor_.clear();
  first_of_factor_.resize(rule.factors.size(), Slot::kEnd);
  for (uint32_t index = slots_.size(); index-- > 0;) {
    if (slots_[index].absent) continue;
    slots_[index].next_of_factor = std::exchange(first_of_factor_[slots_[index].factor], index);
  }
  return true;
}

// The axes of the dimension start out on its last slot.
void Projection::deal_out(std::span<Slot> slots) {
  AxisList storage(tables_.axes[std::exchange(slots.back().axes, kNoAxes)]);
  std::span<AxisRef> rest = storage;
  for (size_t i = 0; i + 1 < slots.size(); ++i) {
    int64_t room = rule_->factors[slots[i].factor].size;
    AxisList taken;
    while (!rest.empty()) {
      const AxisRef axis = rest.front();
      const int64_t size = size_of(axis, *mesh_);
      const int64_t common = std::gcd(room % size, size);
      if (common == size) {
        taken.push_back(axis);
        rest = rest.subspan(1);
      } else if (common > 1) {
        taken.push_back({axis.name, axis.pre_size, common});
        rest.front() = {axis.name, axis.pre_size * common, size / common};
      } else {
        break;
      }
      room /= common;
    }
    slots[i].axes = tables_.axes.intern(taken);
    if (room > 1 && !rest.empty()) {
      slots[i].overflow = tables_.axes.intern(rest);
      slots[i + 1].closed = true;
      for (Slot& later : slots.subspan(i + 2)) later.absent = later.closed = true;
      return;
    }
  }
  // The minor-most factor takes all that is left, whether or not it divides.
  slots.back().axes = tables_.axes.intern(rest);
}

DimSharding Projection::gather_up(std::span<const Slot> slots) {
  if (slots.size() == 1) return {slots[0].axes, slots[0].closed};
  AxisList axes;
  bool closed = false;
  for (const Slot& slot : slots) {
    closed |= slot.closed;
    append_merging(axes, tables_.axes[slot.axes], *mesh_);
    append_merging(axes, tables_.axes[slot.overflow], *mesh_);
    if (slot.overflow != kNoAxes ||
        size_of(tables_.axes[slot.axes], *mesh_) < rule_->factors[slot.factor].size) {
      break;
    }
  }
  return {tables_.axes.intern(axes), closed};
}

ShardingId Projection::project_back(uint32_t tensor) {
  DimList dims;
  std::span<const Slot> slots = slots_of(tensor);
  for (uint32_t dim = 0; dim < rule_->rank(tensor); ++dim) {
    const size_t count = rule_->factors_of(tensor, dim).size();
    dims.push_back(gather_up(slots.first(count)));
    slots = slots.subspan(count);
  }
  Sharding rebuilt = sharding(tensor);
  rebuilt.mesh = mesh_ref_;
  rebuilt.dims = dims;
  return tables_.shardings.intern(rebuilt);
}

}  // namespace sf
