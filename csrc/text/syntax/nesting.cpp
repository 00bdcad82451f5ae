#include "text/syntax/nesting.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace sf::text {
namespace {

constexpr uint32_t kLevelsOnAnyStack = 32;
constexpr uint32_t kLevelsOnOwnStacks[] = {1 << 12, 1 << 16};
constexpr size_t kBytesPerLevel = 8192;  // Enough for a build with sanitizers.

struct OutOfStack {};
struct Cancelled {};

// Like std::jthread, which cannot be given a stack size.
class Thread {
 public:
  Thread(size_t stack_bytes, std::function<void()> body) : body_(std::move(body)) {
    if (!start(stack_bytes)) throw Error("cannot start a thread for deeply nested attributes");
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

#if defined(_WIN32)
  ~Thread() {
    WaitForSingleObject(handle_, INFINITE);
    CloseHandle(handle_);
  }

 private:
  static DWORD WINAPI enter(void* self) {
    static_cast<Thread*>(self)->body_();
    return 0;
  }
  bool start(size_t stack_bytes) {
    handle_ =
        CreateThread(nullptr, stack_bytes, enter, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    return handle_ != nullptr;
  }

  HANDLE handle_ = nullptr;
#else
  ~Thread() { pthread_join(handle_, nullptr); }

 private:
  static void* enter(void* self) {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  }
  bool start(size_t stack_bytes) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    const bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                         pthread_create(&handle_, &attributes, enter, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }

  pthread_t handle_{};
#endif
  std::function<void()> body_;
};

void run_on_own_stack(const Control& control, uint32_t room,
                      const std::function<void(Nesting&, const Control&)>& work) {
  std::atomic<bool> cancelled = false;
  const Control relayed{control.limits, [&] {
                          if (cancelled) throw Cancelled();
                        }};
  std::mutex mutex;  // Guards `done`.
  std::condition_variable finished;
  bool done = false;
  std::exception_ptr failure;
  const auto is_done_soon = [&] {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, std::chrono::milliseconds(10), [&] { return done; });
  };
  {
    const Thread thread(room * kBytesPerLevel, [&] {
      try {
        Nesting nesting(control.limits.nesting_depth, room);
        work(nesting, relayed);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::scoped_lock lock(mutex);
      done = true;
      finished.notify_one();
    });
    try {
      while (control.poll && !is_done_soon()) control.poll();
    } catch (...) {
      cancelled = true;
      throw;
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void fail_too_deep(Offset offset, uint32_t limit) {
  throw Error(offset, "this is nested more than ", limit, " levels deep, the nesting_depth limit");
}

void Nesting::leave_for_bigger_stack() { throw OutOfStack(); }

void run_with_enough_stack(const Control& control,
                           const std::function<void(Nesting&, const Control&)>& work) {
  const auto fits = [](const auto& attempt) {
    try {
      attempt();
      return true;
    } catch (const OutOfStack&) {
      return false;
    }
  };
  Nesting shallow(control.limits.nesting_depth, kLevelsOnAnyStack);
  if (fits([&] { work(shallow, control); })) return;
  uint32_t most = 0;
  for (const uint32_t room : kLevelsOnOwnStacks) {
    if (fits([&] { run_on_own_stack(control, room, work); })) return;
    most = room;
  }
  throw Error(concat("an attribute or a type is nested more than ", most,
                     " levels deep, which no nesting_depth limit allows"));
}

}  // namespace sf::text
