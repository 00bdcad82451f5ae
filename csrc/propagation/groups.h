// Sharding groups: values that must end with one sharding although no op connects them.
#pragma once

#include <span>

#include "ir/module.h"
#include "support/flat_map.h"

namespace sf {

// The `sdy.sharding_group` ops of a module, in program order.
FlatVector<OpId> group_ops(const Module& module);
int64_t group_id(const Module& module, OpId group_op);

class Groups {
 public:
  // Also aligns the members of each group. If their shardings disagree, open constraints take their
  // places in the group.
  explicit Groups(Module& module);

  bool empty() const { return members_.empty(); }
  // In program order, `value` among them; none if it is in no group.
  std::span<const ValueId> members_with(ValueId value) const;

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  FlatVector<ValueId> members_;
  FlatMap<ValueId, Range> range_of_;
};

}  // namespace sf
