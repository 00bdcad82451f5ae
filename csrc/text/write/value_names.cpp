#include "text/write/value_names.h"

#include <bit>
#include <string>

#include "text/syntax/scan.h"

namespace sf::text {
namespace {

constexpr uint32_t kNumStems = static_cast<uint32_t>(Stem::kSpelledOut);
static_assert(std::size(kStems) == kNumStems);

// Up to eight bytes of text in a word.
struct Suffix {
  uint64_t bytes = 0;
  uint32_t size = 0;
};

// `number` is below 10^8. Each step splits all the groups of digits at once.
inline Suffix digits_of(uint32_t number) {
  uint64_t word = (number / 10000) | (uint64_t{number % 10000} << 32);
  uint64_t high = ((word * 10486) >> 20) & 0x0000007f0000007f;
  word = high | ((word - 100 * high) << 16);
  high = ((word * 103) >> 10) & 0x000f000f000f000f;
  word = high | ((word - 10 * high) << 8);
  const auto zeros = static_cast<uint32_t>(std::countr_zero(word | (uint64_t{1} << 56))) / 8;
  return {(word | in_each_byte('0')) >> (8 * zeros), 8 - zeros};
}

std::string_view text_of(Stem stem) { return kStems[static_cast<size_t>(stem)].text; }

}  // namespace

// Names one region at a time, and only afterwards the regions inside it, the last first. In the
// pretty form those all go on from the same counters; in the generic form no number is used twice.
class ValueNames::Namer {
 public:
  Namer(const Module& module, bool generic, ValueNames& names)
      : module_(module), generic_(generic), names_(names), takers_(kNumStems) {}

  void run(Heartbeat& heartbeat) {
    pending_.push_back({module_.top_block()});
    while (!pending_.empty()) {
      const Region region = pending_.pop_back();
      if (!generic_) counters_ = region.counters;
      open_regions_.resize(region.depth);
      open_regions_.push_back(region.entry);

      const uint32_t first_inner = pending_.size();
      const uint32_t number = module_.blocks[region.entry].region;
      for (BlockId block = region.entry; block && module_.blocks[block].region == number;
           block = module_.blocks[block].next) {
        name_arguments(module_.blocks[block], block == region.entry);
        for (OpId id = module_.blocks[block].first_op; id; id = module_.ops[id].next) {
          heartbeat.tick();
          if (module_.ops[id].first_block) [[unlikely]] {
            add_regions(id);
          }
          name_results(module_.ops[id]);
        }
      }
      for (uint32_t i = first_inner; i < pending_.size(); ++i) pending_[i].counters = counters_;
    }
  }

 private:
  struct Counters {
    uint32_t values = 0;
    uint32_t arguments = 0;
    uint32_t conflicts = 0;
  };
  struct Region {
    BlockId entry;
    uint32_t depth = 0;
    Counters counters;
  };
  // The region in which a hint was last used without a number.
  struct Taker {
    BlockId entry;
    uint32_t depth = UINT32_MAX;
  };

  void add_regions(OpId op) {
    if (module_.ops[op].kind == OpKind::kFunc && !module_.has_body(op)) return;
    uint32_t last = UINT32_MAX;
    for (const BlockId block : module_.blocks_of(op)) {
      const uint32_t region = module_.blocks[block].region;
      if (std::exchange(last, region) != region) {
        pending_.push_back({block, open_regions_.size()});
      }
    }
  }

  void name_arguments(const Block& block, bool is_entry) {
    const OpKind owner = generic_ ? OpKind::kUnknown : module_.ops[block.owner].kind;
    for (const ValueId argument : block.arguments) {
      if (!is_entry) {
        set_numbered(argument, Stem::kNumber, counters_.values++);
      } else if (owner == OpKind::kWhile) {
        set_hinted(argument, Stem::kLoopValue);
      } else if (owner == OpKind::kChloScan) {
        const int64_t inputs =
            module_.find_ints(module_.attributes(block.owner), "operandSegmentSizes")[0];
        const bool is_input = block.arguments.position_of(argument) < inputs;
        set_hinted(argument, is_input ? Stem::kScanInput : Stem::kScanCarry);
      } else {
        set_numbered(argument, Stem::kArgument, counters_.arguments++);
      }
    }
  }

  void name_results(const Op& op) {
    if (op.kind == OpKind::kFunc || op.num_results == 0) return;
    if (!generic_ && name_by_hint(op)) return;
    const uint32_t number = counters_.values++;
    if (op.num_results == 1) return set_numbered(op.first_result, Stem::kNumber, number);
    for (uint32_t index = 0; index < op.num_results; ++index) {
      set_grouped(op.results()[index], number, index);
    }
  }

  bool name_by_hint(const Op& op) {
    const auto from = [&](Stem first) {
      for (uint32_t index = 0; index < op.num_results; ++index) {
        set_hinted(op.results()[index], static_cast<Stem>(static_cast<uint32_t>(first) + index));
      }
      return true;
    };
    switch (op.kind) {
      case OpKind::kConstant: {
        const TypeId element = module_.type_of(op.first_result).element;
        const bool integral = element && module_.types[element].kind == TypeKind::kInteger;
        set_hinted(op.first_result, integral ? Stem::kIntegerConstant : Stem::kFloatConstant);
        return true;
      }
      case OpKind::kArithConstant:
        name_arith_constant(op);
        return true;
      case OpKind::kTensorCast:
        return from(Stem::kCast);
      case OpKind::kChloTopK:
      case OpKind::kMhloTopk:
        return from(Stem::kValues);
      case OpKind::kRngBitGenerator:
        return from(Stem::kOutputState);
      case OpKind::kBatchNormTraining:
        return from(Stem::kOutput);
      case OpKind::kBatchNormGrad:
        return from(Stem::kGradientOfOperand);
      default:
        return false;
    }
  }

  // An integer is named for its value: `%c-1_i32`, `%c0` of type index, `%true`.
  void name_arith_constant(const Op& op) {
    const Attr* value = module_.find(module_.signatures[op.signature].attributes, "value");
    if (value == nullptr || value->kind != AttrKind::kInteger) {
      return set_hinted(op.first_result, Stem::kFloatConstant);
    }
    const Type& type = module_.types[value->type];
    std::string name = concat("%c", value->ints[0]);
    if (type.kind == TypeKind::kInteger) name += concat('_', type.spelling);
    if (type.width == 1) name = value->ints[0] != 0 ? "%true" : "%false";
    const uint32_t hint = kNumStems + names_.spelled_out_.intern(name).index;
    if (hint >= takers_.size()) takers_.resize(size_t{hint} + 1);
    if (!take(hint)) name += concat('_', counters_.conflicts++);
    spell_out(op.first_result, name);
  }

  // Whether the hint was free, here and in the regions around.
  bool take(uint32_t hint) {
    Taker& taker = takers_[hint];
    if (taker.depth < open_regions_.size() && open_regions_[taker.depth] == taker.entry) {
      return false;
    }
    taker = {open_regions_.back(), open_regions_.size() - 1};
    return true;
  }

  void set_hinted(ValueId value, Stem stem) {
    if (take(static_cast<uint32_t>(stem))) return set(value, stem, {});
    const uint32_t number = counters_.conflicts++;
    if (number >= 1'000'000) return spell_out(value, concat(text_of(stem), '_', number));
    const Suffix digits = digits_of(number);
    set(value, stem, {(digits.bytes << 8) | '_', digits.size + 1});
  }

  void set_numbered(ValueId value, Stem stem, uint32_t number) {
    if (number >= 10'000'000) return spell_out(value, concat(text_of(stem), number));
    set(value, stem, digits_of(number));
  }

  void set_grouped(ValueId value, uint32_t number, uint32_t index) {
    const Suffix head = digits_of(std::min(number, 10'000'000U));
    const Suffix tail = digits_of(index);
    const uint32_t size = head.size + 1 + tail.size;
    if (size > 7) return spell_out(value, concat('%', number, '#', index));
    set(value, Stem::kNumber, {head.bytes | (((tail.bytes << 8) | '#') << (8 * head.size)), size});
  }

  void spell_out(ValueId value, std::string_view name) {
    set(value, Stem::kSpelledOut, {names_.spelled_out_.intern(name).index, 0});
  }

  void set(ValueId value, Stem stem, Suffix suffix) {
    names_.names_[value.index] = {suffix.bytes | (uint64_t{suffix.size} << 56) |
                                  (static_cast<uint64_t>(stem) << 59)};
  }

  const Module& module_;
  bool generic_;
  ValueNames& names_;
  Counters counters_;
  FlatVector<Region> pending_;
  FlatVector<BlockId> open_regions_;
  FlatVector<Taker> takers_;  // For each stem, and then for each name that is spelled out.
};

ValueNames::ValueNames(const Module& module, bool generic, Heartbeat& heartbeat) {
  names_.extend(module.values.size());
  Namer(module, generic, *this).run(heartbeat);
}

char* ValueNames::write_spelled_out(char* to, Name name) const {
  const std::string_view text = spelled_out_[{static_cast<uint32_t>(name.bits)}];
  assert(text.size() <= kMostBytes);
  return std::ranges::copy(text, to).out;
}

void ValueNames::write_results(Output& out, IdRange<ValueId> results) const {
  char* end = write(out.open(kMostBytes), results[0]);
  if (end[-2] == '#') {
    out.commit(end - 2);
    out << ':' << results.size();
  } else {
    out.commit(end);
    for (uint32_t index = 1; index < results.size(); ++index) write(out << ", ", results[index]);
  }
  out << " = ";
}

}  // namespace sf::text
