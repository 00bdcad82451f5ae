#include "support/arena.h"

#include <algorithm>
#include <utility>

#include "support/memory.h"

namespace sf {

struct Arena::Chunk {
  Chunk(size_t bytes, std::shared_ptr<Chunk> older)
      : allocation(sf::allocate(bytes)), previous(std::move(older)) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  ~Chunk() {
    release(allocation);
    // One at a time: a module that has been through many runs has a long chain.
    while (previous.use_count() == 1) previous = std::shared_ptr<Chunk>(previous->previous);
  }

  Allocation allocation;
  std::shared_ptr<Chunk> previous;
};

Arena::~Arena() = default;

Arena& Arena::operator=(Arena&& other) noexcept {
  chunk_ = std::move(other.chunk_);
  next_ = std::exchange(other.next_, nullptr);
  room_ = std::exchange(other.room_, 0);
  chunk_bytes_ = other.chunk_bytes_;
  return *this;
}

void Arena::add_chunk(size_t bytes) {
  constexpr size_t kLargestChunkBytes = size_t{1} << 20;
  chunk_ = std::make_shared<Chunk>(std::max(bytes, chunk_bytes_), chunk_);
  next_ = static_cast<char*>(chunk_->allocation.data);
  room_ = chunk_->allocation.bytes;
  chunk_bytes_ = std::min(chunk_bytes_ * 2, kLargestChunkBytes);
}

}  // namespace sf
