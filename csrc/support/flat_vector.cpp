#include "support/flat_vector.h"

#include "support/error.h"

namespace sf {

void FlatBuffer::grow(size_t capacity, size_t item_bytes, bool owns) {
  constexpr size_t kMostItems = UINT32_MAX - 1;
  constexpr size_t kLeastBytes = 64;
  if (capacity > kMostItems) throw Error("the module is too large: a table outgrew 32-bit ids");
  const Allocation bigger = allocate(std::max(capacity * item_bytes, kLeastBytes));
  if (size_ != 0) std::memcpy(bigger.data, data_, size_ * item_bytes);
  if (owns) release({data_, allocated_bytes_});
  data_ = bigger.data;
  allocated_bytes_ = bigger.bytes;
  capacity_ = static_cast<uint32_t>(std::min(bigger.bytes / item_bytes, kMostItems));
}

}  // namespace sf
