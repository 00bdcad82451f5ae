// Guards for the GIL. With nanobind's own, a daemon thread that is in the core when Python exits
// aborts the process; with these it just never goes on.
#pragma once

#include <nanobind/nanobind.h>

namespace sf::bindings {

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

// For any thread, whether or not it holds the GIL already.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

}  // namespace sf::bindings
