// What a module handle of the C interface holds.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "ir/module.h"
#include "ir/symbols.h"
#include "stablehlo_fast.h"

namespace sf::capi {

// Finds any value of a function in constant time.
class ValueIndex {
 public:
  explicit ValueIndex(const Module& module);

  const Symbols& symbols() const { return symbols_; }
  std::span<const ValueId> op_results(OpId function) const {
    return op_results_.span().subspan(runs_[function].start, runs_[function].size);
  }

 private:
  struct Run {
    uint32_t start = 0;
    uint32_t size = 0;
  };

  Symbols symbols_;
  FlatVector<ValueId> op_results_;
  Store<OpId, Run> runs_;
};

}  // namespace sf::capi

struct stablehlo_fast_module {
 public:
  explicit stablehlo_fast_module(sf::Module module) : ir(std::move(module)) {}

  // Built on first use, since most callers only print.
  const sf::capi::ValueIndex& index() const {
    const std::scoped_lock lock(mutex_);
    return index_ ? *index_ : index_.emplace(ir);
  }

  const sf::Module ir;

 private:
  mutable std::mutex mutex_;
  mutable std::optional<sf::capi::ValueIndex> index_;
};
