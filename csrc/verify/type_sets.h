// Sets of types as bit masks, so that "is this a ranked tensor of floats?" takes three ANDs.
#pragma once

#include <string>

#include "verify/message.h"

namespace sf::verifier {

// A type is in a set if it has one of the set's elements, one of its containers, and all its shape
// properties. The same bits describe what one type is.
using TypeSet = uint32_t;

namespace type_set {
constexpr TypeSet kBool = 1U << 0;
constexpr TypeSet kSigned = 1U << 1;
constexpr TypeSet kUnsigned = 1U << 2;
constexpr TypeSet kFloat = 1U << 3;
constexpr TypeSet kComplexNumber = 1U << 4;
constexpr TypeSet kPerTensor = 1U << 5;  // quantized
constexpr TypeSet kPerAxis = 1U << 6;
constexpr TypeSet kIndex = 1U << 7;
constexpr TypeSet kI32 = 1U << 8;
constexpr TypeSet kUi32 = 1U << 9;
constexpr TypeSet kF32OrF64 = 1U << 10;
constexpr TypeSet kIntegerOfAnyWidth = 1U << 11;
constexpr TypeSet kAnyElement = 1U << 12;
constexpr TypeSet kElements = (1U << 13) - 1;

constexpr TypeSet kRanked = 1U << 13;
constexpr TypeSet kUnranked = 1U << 14;
constexpr TypeSet kBuffer = 1U << 15;
constexpr TypeSet kToken = 1U << 16;
constexpr TypeSet kStrictTuple = 1U << 17;  // of ranked tensors, buffers, tokens and such tuples
constexpr TypeSet kLooseTuple = 1U << 18;   // also of unranked tensors
constexpr TypeSet kFuture = 1U << 19;
constexpr TypeSet kAnyContainer = 1U << 20;
constexpr TypeSet kContainers = ((1U << 21) - 1) & ~kElements;

constexpr TypeSet kRank0 = 1U << 21;
constexpr TypeSet kRank1 = 1U << 22;
constexpr TypeSet kRank2 = 1U << 23;
constexpr TypeSet kStatic = 1U << 24;
constexpr TypeSet kStaticOrOneBound = 1U << 25;
constexpr TypeSet kShapes = ~(kElements | kContainers);

constexpr TypeSet kInteger = kSigned | kUnsigned;
constexpr TypeSet kPlain = kBool | kInteger | kFloat | kComplexNumber;
constexpr TypeSet kQuantized = kPerTensor | kPerAxis;
constexpr TypeSet kAnyType = kAnyElement | kAnyContainer;
}  // namespace type_set

constexpr bool is_in(TypeSet type, TypeSet set) {
  using namespace type_set;
  return (type & set & kElements) != 0 && (type & set & kContainers) != 0 &&
         (set & kShapes & ~type) == 0;
}

// What each type of the module is.
Store<TypeId, TypeSet> classify_types(const Module& module);

// As "a ranked tensor of float or complex elements".
std::string describe(TypeSet set);

bool has_bounds(const Module& module, const Type& type);
// The upper bounds of a tensor's dimensions, kDynamic where there is none; or an empty list.
Ints bounds_of(const Module& module, const Type& type);

}  // namespace sf::verifier
