// MLIR text to a module.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "support/control.h"

namespace sf {

struct ParseOptions {
  bool allow_unregistered_dialects = true;
};

// Reads UTF-8 text. It checks syntax, names and the types of uses; `verify` checks the rest.
Module parse(SourceText source, const ParseOptions& options, const Control& control);

// Reads one attribute into the tables of `module`. An Error's offset is into `text`.
AttrId parse_attribute(Module& module, std::string_view text, const Control& control);

}  // namespace sf
