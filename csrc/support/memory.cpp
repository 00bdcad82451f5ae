#include "support/memory.h"

#include <cstdlib>
#include <new>

namespace sf {

Allocation allocate(size_t bytes) {
  void* data = std::malloc(bytes);
  if (data == nullptr) throw std::bad_alloc();
  return {data, bytes};
}

void release(Allocation allocation) noexcept { std::free(allocation.data); }

}  // namespace sf
