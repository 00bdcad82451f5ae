// What a framework can express of a sharding at the boundary of a function.
#pragma once

#include "ir/symbols.h"

namespace sf {

// Each dimension keeps the leading axes, and part of an axis, that divide its size.
ShardingId divisible_sharding(Module& module, const Symbols& symbols, ShardingId id, TypeId type);
// Each open dimension is cut before its first sub-axis.
ShardingId without_open_sub_axes(Module& module, ShardingId id);

}  // namespace sf
