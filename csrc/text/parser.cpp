#include "text/parser.h"

namespace sf {
Module parse(SourceText, const ParseOptions&, const Control&) {
  throw Error("not implemented yet");
}
AttrId parse_attribute(Module&, std::string_view, const Control&) {
  throw Error("not implemented yet");
}
}  // namespace sf
