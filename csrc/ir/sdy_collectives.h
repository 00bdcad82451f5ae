// The sdy ops that spell out a change of sharding as communication.
#pragma once

#include <algorithm>
#include <array>

#include "ir/op_kind.h"

namespace sf {

constexpr std::array kSdyCollectives = {
    OpKind::kSdyAllGather,          OpKind::kSdyAllReduce,         OpKind::kSdyAllSlice,
    OpKind::kSdyAllToAll,           OpKind::kSdyCollectivePermute, OpKind::kSdyReduceScatter,
    OpKind::kReplicatedToUnreduced, OpKind::kShardedToUnreduced};

inline bool is_sdy_collective(OpKind kind) {
  return std::ranges::find(kSdyCollectives, kind) != kSdyCollectives.end();
}

}  // namespace sf
