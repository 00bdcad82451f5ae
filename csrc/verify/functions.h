// Symbols, functions, and the ops that call them or return from them.
#pragma once

#include "verify/ops/op_view.h"
#include "verify/symbols.h"

namespace sf::verifier {

// For a module, a function or a mesh.
void check_symbol(const OpView& op);
void check_function_return(const OpView& op);
// For `func.call` and `stablehlo.composite`.
void check_call(const OpView& op, const SymbolTables& symbols, OpId table);

}  // namespace sf::verifier
