#include "ir/op_kind.h"

namespace sf {

using namespace trait;

constinit const OpInfo kOps[kNumOpKinds] = {
#define SF_OP(kind, name, operands, results, regions, syntax, rule, traits, attributes) \
  {name, operands, results, regions, Syntax::k##syntax, RuleKind::k##rule, traits, attributes},
#include "ir/ops.def"
};

}  // namespace sf
