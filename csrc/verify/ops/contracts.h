// What each kind of op asks of its types, attributes and regions.
#pragma once

#include <array>

#include "verify/ops/op_view.h"
#include "verify/type_sets.h"

namespace sf::verifier {

struct Contract {
  // The set of each operand and result. The last one that is given holds for all that follow.
  std::array<TypeSet, 5> operands{};
  std::array<TypeSet, 3> results{};
  // The rest. It can count on the arity, on the sets above, on the kinds of the attributes, and on
  // the regions' blocks and terminators.
  void (*check)(const OpView&) = nullptr;
  // What ends the one block of each region. With kUnknown a region has any number of blocks.
  OpKind terminator = OpKind::kUnknown;
  // `check` looks beyond the signature and the types of the bodies, so it runs for every op.
  bool reads_neighbours = false;
};

const Contract& contract_of(OpKind kind);

// Checks the arity, the attributes' kinds, and the sets of types.
void check_signature(const OpView& op, const Contract& contract,
                     const Store<TypeId, TypeSet>& types);

// Each inherent attribute is there unless it is optional, and has its form.
void check_attribute_forms(const OpView& op);

}  // namespace sf::verifier
