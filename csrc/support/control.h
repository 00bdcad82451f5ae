// What a caller can set on long work: limits, and a way to interrupt it.
#pragma once

#include <cstdint>
#include <functional>

namespace sf {

// Each is far above what real models need. Past one, an Error names it.
struct Limits {
  uint32_t nesting_depth = 2'000;
  uint32_t rank = 1'024;
  uint32_t mesh_axes = 1'024;
  uint64_t expanded_ops = 10'000'000;  // Ops that copying callees and constants may add.
};

struct Control {
  Limits limits;
  // Called every few milliseconds of work, on the calling thread. It stops the work by throwing.
  std::function<void()> poll;
};

// Calls `Control::poll` once in many ticks, so that a hot loop can tick for every op.
class Heartbeat {
 public:
  explicit Heartbeat(const Control& control) : control_(&control) {}

  void tick(uint32_t work = 1) {
    remaining_ -= work;
    if (remaining_ < 0) [[unlikely]] {
      remaining_ = kPeriod;
      if (control_->poll) control_->poll();
    }
  }

 private:
  static constexpr int64_t kPeriod = 1 << 15;

  const Control* control_;
  int64_t remaining_ = kPeriod;
};

}  // namespace sf
