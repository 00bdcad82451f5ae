// The names that MLIR gives to values when it prints them: `%3`, `%0#1`, `%arg2`, `%cst_7`.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "ir/module.h"
#include "support/control.h"
#include "text/write/output.h"

namespace sf::text {

// What a name starts with.
enum class Stem : uint8_t {
  kNumber,
  kArgument,
  kFloatConstant,
  kIntegerConstant,
  kLoopValue,
  kCast,
  kScanInput,
  kScanCarry,
  // The results of one op have stems that follow each other.
  kValues,
  kIndices,
  kOutputState,
  kOutput,
  kBatchMean,
  kBatchVariance,
  kGradientOfOperand,
  kGradientOfScale,
  kGradientOfOffset,
  kSpelledOut,  // The whole name is kept elsewhere.
};

struct StemText {
  char text[15];
  uint8_t size;
};
inline constexpr StemText kStems[] = {{"%", 1},
                                      {"%arg", 4},
                                      {"%cst", 4},
                                      {"%c", 2},
                                      {"%iterArg", 8},
                                      {"%cast", 5},
                                      {"%input", 6},
                                      {"%carry", 6},
                                      {"%values", 7},
                                      {"%indices", 8},
                                      {"%output_state", 13},
                                      {"%output", 7},
                                      {"%batch_mean", 11},
                                      {"%batch_var", 10},
                                      {"%grad_operand", 13},
                                      {"%grad_scale", 11},
                                      {"%grad_offset", 12}};

class ValueNames {
 public:
  // `write` may touch this many bytes.
  static constexpr size_t kMostBytes = 64;

  ValueNames(const Module& module, bool generic, Heartbeat& heartbeat);

  // Returns the end of the name.
  char* write(char* to, ValueId value) const {
    const Name& name = names_[value.index];
    if (name.stem() == Stem::kSpelledOut) [[unlikely]] {
      return write_spelled_out(to, name);
    }
    const StemText& stem = kStems[static_cast<size_t>(name.stem())];
    std::memcpy(to, &stem, sizeof stem);
    std::memcpy(to + stem.size, &name, sizeof name);
    return to + stem.size + name.suffix_size();
  }
  void write(Output& out, ValueId value) const { out.commit(write(out.open(kMostBytes), value)); }

  // `%0 = `, `%0:2 = ` or `%values, %indices = `, for an op that has results.
  void write_results(Output& out, IdRange<ValueId> results) const;

 private:
  class Namer;

  // A name is written about three times, so its digits are worked out once and kept: seven bytes of
  // text to follow the stem, then three bits for their number and five for the stem.
  struct Name {
    uint64_t bits;

    Stem stem() const { return static_cast<Stem>(bits >> 59); }
    uint32_t suffix_size() const { return (bits >> 56) & 7; }
  };

  char* write_spelled_out(char* to, Name name) const;

  FlatVector<Name> names_;  // Only those of live values are set.
  Strings spelled_out_;
};

}  // namespace sf::text
