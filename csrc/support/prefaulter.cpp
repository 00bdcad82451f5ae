#include "support/prefaulter.h"

#include <algorithm>
#include <system_error>

#include "support/flat_vector.h"

#ifdef __linux__
#include <sched.h>
#endif

namespace sf {
namespace {

bool has_second_core() {
#ifdef __linux__
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
#else
  return false;  // `prefault` does nothing there.
#endif
}

// All ranges advance together, as they are filled together.
void prefault_in_step(const SmallVector<Allocation>& ranges, size_t total_bytes) {
  constexpr size_t kStepBytes = 256 << 10;
  const size_t steps = total_bytes / kStepBytes + 1;
  for (size_t step = 0; step < steps; ++step) {
    for (const Allocation& range : ranges) {
      const size_t part = range.bytes / steps;
      prefault(static_cast<char*>(range.data) + step * part, part);
    }
  }
}

}  // namespace

Prefaulter::Prefaulter(std::initializer_list<Allocation> ranges) {
  constexpr size_t kLeastBytes = 512 << 10;  // Starting a thread costs as much as fewer faults.
  size_t total_bytes = 0;
  for (const Allocation& range : ranges) total_bytes += range.bytes;
  if (total_bytes < kLeastBytes || !has_second_core()) return;
  try {
    thread_ = std::thread([all = SmallVector<Allocation>(ranges), total_bytes] {
      prefault_in_step(all, total_bytes);
    });
  } catch (const std::system_error&) {
    return;  // Without a thread, the faults come where they would have come anyway.
  }
}

Prefaulter::~Prefaulter() {
  if (thread_.joinable()) thread_.join();
}

}  // namespace sf
