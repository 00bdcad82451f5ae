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

StringId FreshNames::make(StringId wanted) {
  StringId name = wanted;
  while (workspace_.symbols.find(name)) {
    spelling_ = workspace_.module.strings[wanted];
    spelling_ += '_';
    append_part(spelling_, counter_++);
    name = workspace_.module.strings.intern(spelling_);
  }
  return name;
}

}  // namespace sf
