// Attributes, types and locations are read and written by recursion. This bounds its depth, and
// finds a stack that can hold it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "support/control.h"
#include "support/error.h"

namespace sf::text {

[[noreturn]] void fail_too_deep(Offset offset, uint32_t limit);

class Nesting {
 public:
  // One more level, for as long as it lives.
  class Level {
   public:
    // For printing, which only the stack limits.
    explicit Level(Nesting& nesting) : nesting_(nesting) {
      if (nesting.depth_ == nesting.room_) leave_for_bigger_stack();
      ++nesting.depth_;
    }
    Level(Nesting& nesting, Offset offset) : Level(nesting) { nesting.reach(0, offset); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --nesting_.depth_; }

   private:
    Nesting& nesting_;
  };

  Nesting(uint32_t limit, uint32_t room) : limit_(limit), room_(room) {}

  // For something of this many levels that needs no stack here, as an alias.
  void reach(uint32_t levels, Offset offset) {
    if (uint64_t{depth_} + levels > limit_) fail_too_deep(offset, limit_);
    deepest_ = std::max(deepest_, depth_ + levels);
  }
  // The greatest depth since the last call.
  uint32_t take_deepest() {
    const uint32_t deepest = deepest_;
    deepest_ = 0;
    return deepest;
  }

 private:
  [[noreturn]] static void leave_for_bigger_stack();

  uint32_t limit_;
  uint32_t room_;  // How many levels the stack holds.
  uint32_t depth_ = 0;
  uint32_t deepest_ = 0;
};

// Runs `work` on this thread, whose stack may be small. If it nests deeper than real modules do, it
// is abandoned and run again on a thread with a big stack, while this one waits and polls.
void run_with_enough_stack(const Control& control,
                           const std::function<void(Nesting&, const Control&)>& work);

}  // namespace sf::text
