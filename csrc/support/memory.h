// Memory for the big flat arrays.
#pragma once

#include <cstddef>

namespace sf {

struct Allocation {
  void* data = nullptr;
  size_t bytes = 0;
};

// Returns at least `bytes` of uninitialised memory, or throws std::bad_alloc.
Allocation allocate(size_t bytes);
void release(Allocation allocation) noexcept;

}  // namespace sf
