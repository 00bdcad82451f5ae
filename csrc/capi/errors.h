// Turns exceptions and bad arguments into the error values of the C interface.
#pragma once

#include <string_view>

#include "ir/source.h"
#include "stablehlo_fast.h"
#include "support/error.h"

namespace sf::capi {

// The caller's fault, so it has no place in a module.
class BadArgument : public Error {
 public:
  template <typename... Parts>
  explicit BadArgument(const Parts&... parts) : Error(concat(parts...)) {}
};

template <typename T>
T* required(T* argument, std::string_view name) {
  if (argument == nullptr) throw BadArgument("the argument `", name, "` is null");
  return argument;
}

// Only for a `catch` block. An Error is placed in `source`, if there is one.
stablehlo_fast_error* current_error(const SourceText* source) noexcept;

template <typename Work>
stablehlo_fast_error* guarded(const SourceText* source, Work work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_error(source);
  }
}

// Stores what `make` returns in `result`, which is zero after a failure.
template <typename T, typename Make>
stablehlo_fast_error* produce(T* result, const SourceText* source, Make make) noexcept {
  stablehlo_fast_error* error = guarded(source, [&] {
    required(result, "result");
    *result = make();
  });
  if (error && result) *result = {};
  return error;
}

}  // namespace sf::capi
