#include "support/flat_vector.h"

#include "support/error.h"

namespace sf {
namespace {

constexpr size_t kMostItems = UINT32_MAX - 1;

}  // namespace

void FlatBuffer::allocate_for(size_t count, size_t item_bytes) {
  constexpr size_t kLeastBytes = 128;
  if (count > kMostItems) throw Error("the module is too large: a table outgrew 32-bit ids");
  if (count * item_bytes <= allocated_bytes_) return;
  const size_t bytes = std::max({count * item_bytes, 2 * allocated_bytes_, kLeastBytes});
  const Allocation bigger =
      owns_data_ ? enlarge({data_, allocated_bytes_}, bytes) : allocate(bytes);
  if (!owns_data_ && size_ != 0) std::memcpy(bigger.data, data_, size_ * item_bytes);
  owns_data_ = true;
  data_ = bigger.data;
  allocated_bytes_ = bigger.bytes;
}

void FlatBuffer::make_room(size_t count, size_t item_bytes) {
  // Pages are made ready a little ahead of their use: enough for a batch, and little to waste.
  constexpr size_t kLeastAhead = 16 << 10;
  constexpr size_t kMostAhead = 256 << 10;
  allocate_for(count, item_bytes);
  const size_t was_ready = capacity_ * item_bytes;
  const size_t ahead = std::clamp(was_ready / 8, kLeastAhead, kMostAhead);
  const size_t ready = std::min(count * item_bytes + ahead, allocated_bytes_);
  if (count * item_bytes >= kLeastAhead) {
    prefault(static_cast<char*>(data_) + was_ready, ready - was_ready);
  }
  capacity_ = static_cast<uint32_t>(std::min(ready / item_bytes, kMostItems));
}

}  // namespace sf
