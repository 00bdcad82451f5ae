// An op's attributes as its text has them: those of its signature, and those that module.h puts on
// the op and its values.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/module.h"

namespace sf::text {

enum class Home : uint8_t {
  kSignature,
  kSymbolName,          // Op::symbol, as a string
  kCallee,              // Op::symbol, as a reference
  kRule,                // Op::rule
  kResultSharding,      // of the one result
  kResultShardings,     //
  kArgumentShardings,   //
  kFunctionType,        //
  kArgumentAttributes,  // The signature's list if it has one, and the shardings.
  kResultAttributes,    //
};

struct OpAttribute {
  std::string_view name;
  Home home = Home::kSignature;
  AttrId value;  // What the signature has of it.
};
using OpAttributes = SmallVector<OpAttribute>;

// Sorted by name.
void collect_attributes(const Module& module, OpId op, OpAttributes& attributes);

// Whether the pretty form leaves it out.
bool is_default(const Module& module, OpKind kind, const OpAttribute& attribute);

}  // namespace sf::text
