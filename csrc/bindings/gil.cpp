#include "bindings/gil.h"

#include <chrono>
#include <thread>

namespace sf::bindings {
namespace {

// Once it is exiting, Python before 3.14 ends a thread that asks for the GIL by unwinding its
// stack. That aborts at the first `noexcept` frame, so we stop the unwinding here, for good.
template <typename Take>
void take_or_park(Take take) {
  struct Parking {
    bool unwinding = true;
    ~Parking() {
      while (unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } parking;
  take();
  parking.unwinding = false;
}

}  // namespace

WithoutGil::~WithoutGil() {
  take_or_park([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() {
  take_or_park([this] { state_ = PyGILState_Ensure(); });
}

}  // namespace sf::bindings
