// Rewrites every sharding of a module.
#pragma once

#include <functional>

#include "ir/module.h"

namespace sf {

// `change` is called once for each distinct sharding. With `in_program_order` those calls come in
// the order in which the shardings first appear, which takes a walk instead of a scan.
void change_all_shardings(Module& module, bool in_program_order,
                          const std::function<ShardingId(ShardingId)>& change);

}  // namespace sf
