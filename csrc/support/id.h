// Typed 32-bit ids, and runs of consecutive ones.
#pragma once

#include <compare>
#include <cstdint>

namespace sf {

template <typename Tag>
struct Id {
  uint32_t index = UINT32_MAX;  // The default names nothing, so an optional id is still 4 bytes.

  explicit operator bool() const { return index != UINT32_MAX; }
  auto operator<=>(const Id&) const = default;
};

template <typename IdT>
struct IdRange {
  struct Iterator {
    uint32_t index;

    IdT operator*() const { return {index}; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    bool operator==(const Iterator&) const = default;
  };

  IdT first{0};
  uint32_t count = 0;

  uint32_t size() const { return count; }
  bool empty() const { return count == 0; }
  IdT operator[](uint32_t position) const { return {first.index + position}; }
  bool contains(IdT id) const { return id.index - first.index < count; }
  uint32_t position_of(IdT id) const { return id.index - first.index; }
  Iterator begin() const { return {first.index}; }
  Iterator end() const { return {first.index + count}; }
};

}  // namespace sf
