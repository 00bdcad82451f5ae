// The interned records that describe shardings.
#pragma once

#include "sharding/mesh.h"
#include "sharding/rule.h"
#include "sharding/sharding.h"
#include "support/interner.h"

namespace sf {

struct ShardingTables {
  ShardingTables() { axes.intern({}); }  // This makes kNoAxes the empty list.

  Strings strings;
  Interner<AxesId, Axes> axes;
  Interner<MeshId, Mesh> meshes;
  Interner<ShardingId, Sharding> shardings;
  Interner<RuleId, Rule> rules;
};

}  // namespace sf
