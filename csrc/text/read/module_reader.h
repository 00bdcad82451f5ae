// Reads a whole text: its regions, blocks and ops, and the definitions around them.
#pragma once

#include "ir/module.h"
#include "support/control.h"
#include "text/parser.h"
#include "text/syntax/nesting.h"

namespace sf::text {

Module read_module(const SourceText& text, const ParseOptions& options, const Control& control,
                   Nesting& nesting);

}  // namespace sf::text
