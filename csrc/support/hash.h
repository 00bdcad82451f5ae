// A fast, non-cryptographic hash for the interners and memo tables.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

namespace sf {

class Hasher {
 public:
  Hasher& add(uint64_t word) {
    state_ = fold(state_ ^ word, kMultiplier);
    return *this;
  }

  Hasher& add(uint32_t high, uint32_t low) { return add((uint64_t{high} << 32) | low); }

  Hasher& add(std::string_view bytes) {
    const char* at = bytes.data();
    const size_t size = bytes.size();
    uint64_t low = 0;
    uint64_t high = 0;
    // The last two loads overlap the earlier ones, which spares a loop over the tail.
    if (size >= 8) {
      const char* end = at + size;
      for (; end - at > 16; at += 16) {
        state_ = fold(load<uint64_t>(at) ^ kMultiplier, load<uint64_t>(at + 8) ^ state_);
      }
      low = load<uint64_t>(size >= 16 ? end - 16 : at);
      high = load<uint64_t>(end - 8);
    } else if (size >= 4) {
      low = load<uint32_t>(at);
      high = load<uint32_t>(at + size - 4);
    } else if (size > 0) {
      low = load<uint8_t>(at) | (load<uint8_t>(at + size / 2) << 8);
      high = load<uint8_t>(at + size - 1);
    }
    state_ = fold(low ^ kMultiplier, high ^ state_) + size;
    return *this;
  }

  template <typename T>
  Hasher& add(std::span<const T> items) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would be hashed");
    return add(std::string_view(reinterpret_cast<const char*>(items.data()), items.size_bytes()));
  }

  uint32_t finish() const { return static_cast<uint32_t>((state_ * kMultiplier) >> 32); }

 private:
  static constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;

  template <typename T>
  static uint64_t load(const char* at) {
    T word;
    std::memcpy(&word, at, sizeof word);
    return word;
  }

  static uint64_t fold(uint64_t a, uint64_t b) {
#if defined(_MSC_VER)
    return (a * b) ^ __umulh(a, b);
#else
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
#endif
  }

  uint64_t state_ = 0x243f6a8885a308d3;
};

}  // namespace sf
