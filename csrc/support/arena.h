// Append-only storage for interned records.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace sf {

// What an arena holds never moves or changes. A copy shares all of it and writes only to chunks of
// its own, so copies can be used from different threads.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena& other) : chunk_(other.chunk_) {}
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  Arena& operator=(const Arena& other) { return *this = Arena(other); }
  Arena& operator=(Arena&& other) noexcept;
  ~Arena();

  void* allocate(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > room_) [[unlikely]] {
      add_chunk(bytes);
    }
    room_ -= bytes;
    next_ += bytes;
    return next_ - bytes;
  }

  template <typename T>
  std::span<const T> keep(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    if (items.empty()) return {};
    void* copy = std::memcpy(allocate(items.size_bytes()), items.data(), items.size_bytes());
    return {static_cast<const T*>(copy), items.size()};
  }

  std::string_view keep(std::string_view text) {
    return {keep(std::span<const char>(text)).data(), text.size()};
  }

 private:
  struct Chunk;
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kFirstChunkBytes = 1024;

  void add_chunk(size_t bytes);

  std::shared_ptr<Chunk> chunk_;  // The newest; each keeps the one before it alive.
  char* next_ = nullptr;
  size_t room_ = 0;
  size_t chunk_bytes_ = kFirstChunkBytes;
};

}  // namespace sf
