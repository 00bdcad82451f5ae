#include "text/parser.h"

#include "text/read/module_reader.h"
#include "text/read/reader.h"

namespace sf {
namespace {

void check_size(std::string_view text) {
  if (text.size() >= Offset::kNowhere) {
    throw Error(concat("the text has ", text.size(), " bytes, but must have less than 4 GiB"));
  }
}

}  // namespace

Module parse(SourceText source, const ParseOptions& options, const Control& control) {
  check_size(source.text);
  Module module;
  text::run_with_enough_stack(control, [&](text::Nesting& nesting, const Control& own) {
    module = text::read_module(source, options, own, nesting);
  });
  return module;
}

AttrId parse_attribute(Module& module, std::string_view text, const Control& control) {
  check_size(text);
  AttrId attribute;
  text::run_with_enough_stack(control, [&](text::Nesting& nesting, const Control& own) {
    Source locations;  // A location as an attribute is kept as text, so these are not needed later.
    text::Reader reader(text, module, locations, own, nesting,
                        /*allow_unregistered_dialects=*/true);
    attribute = reader.attribute();
    if (!reader.in.at_end()) reader.in.fail_expected("the end of the attribute");
  });
  return attribute;
}

}  // namespace sf
