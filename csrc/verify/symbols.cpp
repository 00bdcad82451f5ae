#include "verify/symbols.h"

#include "verify/message.h"

namespace sf::verifier {

void SymbolTables::add_table(OpId table) {
  const BlockId block = module_.ops[table].first_block;
  if (!block) return;
  for (const OpId op : module_.ops_in(block)) {
    const OpKind kind = module_.ops[op].kind;
    StringId name;
    if (kind == OpKind::kFunc || kind == OpKind::kSdyMesh) {
      name = module_.ops[op].symbol;
    } else if (kind == OpKind::kModule) {
      // Two equal names are one attribute; its id stands in for a string that nothing interned.
      const AttrId attr = module_.find_id(module_.attributes(op), "sym_name");
      if (!attr) continue;
      name = module_.strings.find(module_.attrs[attr].text);
      if (!name) name = {module_.strings.size() + attr.index};
    }
    if (!name || definitions_.get_or_add({table, name}, op) == op) continue;
    const std::string_view text = kind == OpKind::kModule
                                      ? module_.find_text(module_.attributes(op), "sym_name")
                                      : module_.strings[name];
    fail(module_, op, kUnlabelled, "the symbol {} is already defined in this module",
         {quote(text)});
  }
}

}  // namespace sf::verifier
