// An op while it is being read, and what it comes to.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/module.h"
#include "text/read/reader.h"
#include "text/read/value_scope.h"

namespace sf::text {

// The arguments of a block, as `(%a: T loc(...), ...)` names them.
struct Arguments {
  SmallVector<Definition> names;
  TypeList types;
  SmallVector<LocId> locations;

  void add(const Definition& name, TypeId type, LocId location) {
    names.push_back(name);
    types.push_back(type);
    locations.push_back(location);
  }
  void clear() {
    names.clear();
    types.clear();
    locations.clear();
  }
};

// The arguments or the results of a function.
struct FunctionSide {
  TypeList types;
  SmallVector<ShardingId> shardings;
  SmallVector<AttrId> dictionaries;  // Without the shardings; none for an empty one.

  void clear() {
    types.clear();
    shardings.clear();
    dictionaries.clear();
  }
};

struct Label {
  std::string_view name;
  Offset offset;
};

struct Draft {
  SmallVector<Definition, 2> results;
  Offset offset;
  OpKind kind = OpKind::kUnknown;
  std::string_view name;
  bool generic = false;
  bool has_prefix = true;  // Or else its name leaves out that of the default dialect.
  Format pieces;           // Those still to come.

  SmallVector<Mention> operands;
  TypeList operand_types;
  TypeList result_types;
  SmallVector<Label, 2> successors;
  NamedAttrList spelled;     // By pieces of their own, or as properties.
  NamedAttrList dictionary;  // Sorted.
  AttrId properties;         // Of an unknown op.

  OpKind applied = OpKind::kUnknown;  // By a `reduce` without a region.
  uint32_t num_inits = 0;             // Of a scan.
  FunctionSide inputs;
  FunctionSide outputs;

  Arguments arguments;  // Named ahead of the region, for its entry block.
  uint32_t num_regions = 0;
  SmallVector<BlockId> blocks;

  // For the next op. Drafts are used again, which keeps what their lists have allocated.
  void clear();
};

// All that is needed to add an op without regions, but for its operands and its place.
struct Recipe {
  SignatureId signature;
  StringId symbol;
  RuleId rule;
  const int64_t* shardings = nullptr;  // A ShardingId for each result.
  // The two ops in the region of a `reduce` that `applies` the first.
  SignatureId applied;
  SignatureId applied_return;
};

}  // namespace sf::text
