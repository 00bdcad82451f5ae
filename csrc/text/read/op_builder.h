// Turns a draft into an op. It moves to the op and its values the attributes that module.h puts
// there, and refuses what the IR cannot hold.
#pragma once

#include <span>
#include <string_view>

#include "text/read/draft.h"

namespace sf::text {

void check_operand_count(const Draft& draft);

// Adds one argument or result, with its sharding taken out of `attributes`.
void add_function_entry(Module& module, FunctionSide& side, TypeId type, NamedAttrList& attributes,
                        Offset offset);

class OpBuilder {
 public:
  OpBuilder(Module& module, Reader& reader) : module_(module), reader_(reader) {}

  // For a draft that has been read to its end. Sets the shardings of its blocks' arguments.
  Recipe recipe_for(Draft& draft);

  // The op is in no block yet.
  OpId add(const Recipe& recipe, std::span<const ValueId> operands, SiteId site) {
    const BlockId applied = recipe.applied ? add_applied_block(recipe, site) : BlockId();
    const OpId id = module_.add_op(recipe.signature, operands, site);
    Op& op = module_.ops[id];
    op.symbol = recipe.symbol;
    op.rule = recipe.rule;
    if (recipe.shardings != nullptr) {
      for (uint32_t index = 0; index < op.num_results; ++index) {
        module_.values[op.results()[index]].sharding = {
            static_cast<uint32_t>(recipe.shardings[index])};
      }
    }
    if (applied) module_.link_blocks(id, {&applied, 1});
    return id;
  }
  // Gives the op what only the draft has.
  void complete(OpId op, const Draft& draft);

 private:
  void merge_attributes(Draft& draft);
  void check_counts(const Draft& draft) const;
  // Removes the attribute from the op's. Gives null if it is not there.
  const Attr* take(const Draft& draft, std::string_view name, AttrKind kind);
  const Attr& take_required(const Draft& draft, std::string_view name, AttrKind kind);
  const int64_t* take_shardings(const Draft& draft, std::string_view name, uint32_t count);
  void take_computation(const Draft& draft, Recipe& recipe);
  void take_symbol(const Draft& draft, Recipe& recipe);
  void take_function(Draft& draft);
  void take_function_side(const Draft& draft, FunctionSide& side, std::string_view name);
  void add_implied_attributes(const Draft& draft);
  void add_applied_signatures(Draft& draft, Recipe& recipe);
  BlockId add_applied_block(const Recipe& recipe, SiteId site);

  Module& module_;
  Reader& reader_;
  NamedAttrList attributes_;
};

}  // namespace sf::text
