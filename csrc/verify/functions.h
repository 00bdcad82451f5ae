// Symbols, functions, and the ops that call them or return from them.
#pragma once

#include "verify/ops/op_view.h"
#include "verify/symbols.h"

namespace sf::verifier {

// For a module, a function or a mesh.
void check_symbol(const OpView& op);
void check_function_return(const OpView& op);
// Returns whether the op has replica groups that name a mesh by a symbol.
bool check_mesh_of_groups(const OpView& op, const SymbolTables& symbols, OpId table);
// For `func.call` and `stablehlo.composite`.
void check_call(const OpView& op, const SymbolTables& symbols, OpId table);

}  // namespace sf::verifier
