#include "support/memory.h"

#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace sf {

Allocation allocate(size_t bytes) { return enlarge({}, bytes); }

Allocation enlarge(Allocation allocation, size_t bytes) {
  void* data = std::realloc(allocation.data, bytes);
  if (data == nullptr) throw std::bad_alloc();
  return {data, bytes};
}

void release(Allocation allocation) noexcept { std::free(allocation.data); }

void prefault([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) noexcept {
#ifdef __linux__
  constexpr size_t kLeastBytes = 16 << 10;  // Fewer faults than these cost less than the call.
  constexpr int kPopulateWrite = 23;        // MADV_POPULATE_WRITE, which older headers lack.
  if (bytes < kLeastBytes) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(data) % static_cast<size_t>(getpagesize());
  // A kernel that lacks this advice refuses it, and nothing is lost but speed.
  madvise(static_cast<char*>(data) - into_page, into_page + bytes, kPopulateWrite);
#endif
}

}  // namespace sf
