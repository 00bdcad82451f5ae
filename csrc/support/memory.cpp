#include "support/memory.h"

#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace sf {
namespace {

enum class Advice : uint8_t { kPopulate, kDiscard };

// For the whole pages among these bytes. A kernel that lacks the advice refuses it, and nothing is
// lost but speed.
void advise([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes,
            [[maybe_unused]] Advice advice) noexcept {
#ifdef __linux__
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.
  const auto page = static_cast<size_t>(getpagesize());
  const size_t skipped = -reinterpret_cast<uintptr_t>(data) % page;
  if (bytes < skipped + page) return;
  madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / page * page,
          advice == Advice::kPopulate ? kPopulateWrite : MADV_DONTNEED);
#endif
}

}  // namespace

Allocation allocate(size_t bytes) { return enlarge({}, bytes); }

Allocation enlarge(Allocation allocation, size_t bytes) {
  void* data = std::realloc(allocation.data, bytes);
  if (data == nullptr) throw std::bad_alloc();
  return {data, bytes};
}

void release(Allocation allocation) noexcept { std::free(allocation.data); }

void prefault(void* data, size_t bytes) noexcept {
  constexpr size_t kLeastBytes = 16 << 10;  // Fewer faults than these cost less than the call.
  if (bytes >= kLeastBytes) advise(data, bytes, Advice::kPopulate);
}

void discard(void* data, size_t bytes) noexcept { advise(data, bytes, Advice::kDiscard); }

}  // namespace sf
