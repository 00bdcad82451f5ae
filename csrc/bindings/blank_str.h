// A Python string that is filled in place, so that a big text is in memory only once.
#pragma once

#include <span>
#include <string_view>

#include "bindings/bindings.h"

namespace sf::bindings {

// No Python code sees the string before `finish`. Only `room()` may be used without the GIL.
class BlankStr {
 public:
  explicit BlankStr(size_t bytes);

  // Empty if this Python doesn't let us write to its strings.
  std::span<char> room() const { return room_; }
  // Returns `text`, without a copy if it is ASCII and stands at the start of the room.
  nb::str finish(std::string_view text) &&;

 private:
  void resize(size_t bytes);

  nb::object string_;
  std::span<char> room_;
};

}  // namespace sf::bindings
