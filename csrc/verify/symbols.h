// The symbols of a module, and of the modules inside it.
#pragma once

#include "ir/module.h"
#include "support/flat_map.h"

namespace sf::verifier {

// An unknown op with one region may be a symbol table of its own dialect, so a call inside it does
// not see past it.
inline bool may_hide_symbols(const Module& module, OpId op) {
  return module.ops[op].kind == OpKind::kUnknown && module.signature(op).num_regions == 1;
}

class SymbolTables {
 public:
  explicit SymbolTables(const Module& module) : module_(module) {}

  // Adds what a `builtin.module` defines, and refuses a name that it defines twice.
  void add_table(OpId table);

  OpId find(OpId table, StringId name) const {
    const OpId* op = definitions_.find({table, name});
    return op != nullptr ? *op : OpId();
  }

  // No id unless `table` defines `name` by an op of this kind.
  OpId find(OpId table, StringId name, OpKind kind) const {
    const OpId op = find(table, name);
    return op && module_.ops[op].kind == kind ? op : OpId();
  }

 private:
  struct Key {
    OpId table;
    StringId name;
  };

  const Module& module_;
  FlatMap<Key, OpId> definitions_;
};

}  // namespace sf::verifier
