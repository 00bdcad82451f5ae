// Takes page faults on a second core, ahead of the thread that fills the memory.
#pragma once

#include <initializer_list>
#include <thread>

#include "support/memory.h"

namespace sf {

// It reads and writes no byte, so results cannot depend on it. It does nothing where that would not
// pay: for little memory, or in a process that has one core.
class Prefaulter {
 public:
  explicit Prefaulter(std::initializer_list<Allocation> ranges);
  Prefaulter(const Prefaulter&) = delete;
  Prefaulter& operator=(const Prefaulter&) = delete;
  ~Prefaulter();

 private:
  std::thread thread_;
};

// The first `count` items of a vector that has reserved as many.
template <typename Vector>
Allocation first_items(Vector& vector, size_t count) {
  return {vector.data(), count * sizeof(*vector.data())};
}

}  // namespace sf
