#include "text/printer.h"

namespace sf {
FlatVector<char> print(const Module&, const PrintOptions&, const Control&) {
  throw Error("not implemented yet");
}
std::string print_attribute(const Tables&, AttrId) { throw Error("not implemented yet"); }
std::string print_sharding(const Tables&, ShardingId) { throw Error("not implemented yet"); }
std::string print_rule(const Tables&, RuleId) { throw Error("not implemented yet"); }
std::string print_axis(const Tables&, const AxisRef&) { throw Error("not implemented yet"); }
}  // namespace sf
