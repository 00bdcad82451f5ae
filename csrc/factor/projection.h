// The factor-sharding table of one op: its tensors' shardings, dealt out to its rule's factors.
//
// With "x"=4, a dimension {"x"} whose factors have sizes 2 and 8 gives the slots "x":(1)2 and
// "x":(2)2.
#pragma once

#include <cstdint>
#include <span>

#include "ir/symbols.h"
#include "sharding/axes.h"

namespace sf {

// What one tensor has on one factor.
struct Slot {
  static constexpr uint32_t kEnd = UINT32_MAX;

  uint32_t tensor = 0;
  uint32_t factor = 0;
  uint32_t next_of_factor = kEnd;  // In the order of the tensors.
  AxesId axes = kNoAxes;
  // The rest of the dimension, if its next axis does not fit the factor.
  AxesId overflow = kNoAxes;
  bool closed = false;
  bool minor_most = false;
  // The factors of a dimension beyond the one after an overflow count as not in the tensor at all.
  bool absent = false;

  bool can_grow() const { return !closed && overflow == kNoAxes; }
};

// One object serves any number of ops in turn, and keeps its memory.
class Projection {
 public:
  Projection(ShardingTables& tables, const Symbols& symbols) : tables_(tables), symbols_(symbols) {}

  // Returns false, and fills nothing, unless the shardings share a mesh that has axes. A tensor
  // may have no sharding. Both arguments must outlive the use of the table.
  bool project(const Rule& rule, std::span<const ShardingId> shardings);
  // The sharding that the tensor's slots stand for now. Axes that would need a strided layout are
  // lost, and so are priorities.
  ShardingId project_back(uint32_t tensor);

  ShardingTables& tables() const { return tables_; }
  const Rule& rule() const { return *rule_; }
  const Mesh& mesh() const { return *mesh_; }
  const Sharding& sharding(uint32_t tensor) const;

  // Slots are in the order of Rule::dim_factors.
  std::span<Slot> slots() { return slots_; }
  std::span<Slot> slots_of(uint32_t tensor) {
    const uint32_t first = rule_->dim_starts[rule_->tensor_starts[tensor]];
    return slots().subspan(first, rule_->dim_starts[rule_->tensor_starts[tensor + 1]] - first);
  }
  Slot* first_of(uint32_t factor) { return at(first_of_factor_[factor]); }
  Slot* next_of_factor(const Slot& slot) { return at(slot.next_of_factor); }

  bool is_prefix(AxesId prefix, AxesId axes) const {
    return prefix == axes || is_strict_prefix(prefix, axes);
  }
  bool is_strict_prefix(AxesId prefix, AxesId axes) const {
    if (prefix == axes || axes == kNoAxes) return false;
    return prefix == kNoAxes || sf::is_prefix(tables_.axes[prefix], tables_.axes[axes]);
  }

 private:
  Slot* at(uint32_t index) { return index == Slot::kEnd ? nullptr : &slots_[index]; }
  bool choose_mesh();
  void deal_out(std::span<Slot> slots);
  DimSharding gather_up(std::span<const Slot> slots);

  ShardingTables& tables_;
  const Symbols& symbols_;
  const Rule* rule_ = nullptr;
  std::span<const ShardingId> shardings_;
  MeshRef mesh_ref_;
  const Mesh* mesh_ = nullptr;
  SmallVector<Slot, 32> slots_;
  SmallVector<uint32_t, 16> first_of_factor_;
};

}  // namespace sf
