#include "passes/workspace.h"

#include <string>

namespace sf {

void Workspace::check_expansion(uint64_t ops, OpId cause) const {
  const uint64_t limit = control.limits.expanded_ops;
  if (ops <= limit - expanded_ops_) return;
  throw Error(module.offset_of(cause),
              "giving each call its own callee and each user its own constant would add more than ",
              limit, " ops, which is the limit expanded_ops");
}

StringId FreshNames::make(std::string_view wanted) {
  StringId name = workspace_.module.strings.intern(wanted);
  while (workspace_.symbols.find(name)) {
    name = workspace_.module.strings.intern(concat(wanted, '_', counter_++));
  }
  return name;
}

}  // namespace sf
