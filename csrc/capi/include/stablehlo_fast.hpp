// The C++17 interface of stablehlo_fast: the C one, with ownership and exceptions. It is all in
// this header, so it works with any compiler and standard library.
//
// Later versions may add fields at the end of a struct, so read fields by name, not with a
// structured binding.
#ifndef STABLEHLO_FAST_HPP
#define STABLEHLO_FAST_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stablehlo_fast.h"

namespace stablehlo_fast {

inline std::string_view version() { return stablehlo_fast_version(); }

// `what()` is "file:line:column: cause", without the parts that are unknown.
class Error : public std::runtime_error {
 public:
  explicit Error(const stablehlo_fast_error& error)
      : std::runtime_error(place(&error) + stablehlo_fast_error_cause(&error)),
        cause_(stablehlo_fast_error_cause(&error)),
        file_(stablehlo_fast_error_file(&error)),
        line_(stablehlo_fast_error_line(&error)),
        column_(stablehlo_fast_error_column(&error)) {}

  const std::string& cause() const { return cause_; }
  const std::string& file() const { return file_; }
  std::size_t line() const { return line_; }
  std::size_t column() const { return column_; }

 private:
  static std::string place(const stablehlo_fast_error* error) {
    std::string text = stablehlo_fast_error_file(error);
    if (const std::size_t line = stablehlo_fast_error_line(error)) {
      text += ':' + std::to_string(line) + ':' + std::to_string(stablehlo_fast_error_column(error));
    }
    return text.empty() ? text : text + ": ";
  }

  std::string cause_;
  std::string file_;
  std::size_t line_;
  std::size_t column_;
};

namespace detail {

struct Free {
  void operator()(stablehlo_fast_error* error) const { stablehlo_fast_error_free(error); }
  void operator()(stablehlo_fast_module* module) const { stablehlo_fast_module_free(module); }
  void operator()(stablehlo_fast_text* text) const { stablehlo_fast_text_free(text); }
  void operator()(stablehlo_fast_value* value) const { stablehlo_fast_value_free(value); }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

inline void check(stablehlo_fast_error* error) {
  if (const Owned<stablehlo_fast_error> owned{error}) throw Error(*owned);
}

// Calls a function whose last argument receives its result.
template <typename Result, typename Function, typename... Arguments>
Result call(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

template <typename T, typename Function, typename... Arguments>
Owned<T> make(Function function, Arguments... arguments) {
  return Owned<T>(call<T*>(function, arguments...));
}

}  // namespace detail

// `"name":(pre_size)size`. A whole axis has a pre-size of 1 and the size that its mesh gives it.
struct Axis {
  std::string name;
  std::int64_t pre_size = 1;
  std::int64_t size = 1;
};

struct Value {
  std::string op_name;
  std::optional<std::string> sharding;
  std::vector<std::vector<Axis>> axes;  // For each dimension, from major to minor.
};

enum class ValueList {
  kArguments = STABLEHLO_FAST_ARGUMENTS,
  kResults = STABLEHLO_FAST_RESULTS,
  kOpResults = STABLEHLO_FAST_OP_RESULTS,
};

struct PrintOptions {
  bool generic = false;
  bool locations = false;
};

// Immutable, so copies are cheap and threads may share one. Every failure is an Error.
class Module {
 public:
  static Module parse(std::string_view text, const std::string& file = "<string>") {
    return Module(detail::make<stablehlo_fast_module>(
        stablehlo_fast_parse, text.empty() ? "" : text.data(), text.size(), file.c_str()));
  }

  void verify() const { detail::check(stablehlo_fast_verify(get())); }

  [[nodiscard]] Module run_pass(const std::string& name, const std::string& options = "") const {
    return Module(detail::make<stablehlo_fast_module>(stablehlo_fast_run_pass, get(), name.c_str(),
                                                      options.c_str()));
  }

  [[nodiscard]] Module propagate(const std::string& options = "") const {
    return Module(
        detail::make<stablehlo_fast_module>(stablehlo_fast_propagate, get(), options.c_str()));
  }

  std::string to_text(PrintOptions options = {}) const {
    const int flags = (options.generic ? STABLEHLO_FAST_PRINT_GENERIC : 0) |
                      (options.locations ? STABLEHLO_FAST_PRINT_LOCATIONS : 0);
    const auto text = detail::make<stablehlo_fast_text>(stablehlo_fast_print, get(), flags);
    return {stablehlo_fast_text_data(text.get()), stablehlo_fast_text_size(text.get())};
  }

  std::size_t count_values(const std::string& function, ValueList list) const {
    return detail::call<std::size_t>(stablehlo_fast_count_values, get(), function.c_str(),
                                     static_cast<int>(list));
  }

  Value value(const std::string& function, ValueList list, std::size_t index) const {
    const auto handle = detail::make<stablehlo_fast_value>(
        stablehlo_fast_get_value, get(), function.c_str(), static_cast<int>(list), index);
    Value result;
    result.op_name = stablehlo_fast_value_op_name(handle.get());
    if (const char* text = stablehlo_fast_value_sharding(handle.get())) result.sharding = text;
    for (std::size_t dimension = 0; dimension < stablehlo_fast_value_rank(handle.get());
         ++dimension) {
      result.axes.push_back(axes_of(handle.get(), dimension));
    }
    return result;
  }

  // For the C functions. The handle stays this module's.
  const stablehlo_fast_module* get() const { return handle_.get(); }

 private:
  explicit Module(detail::Owned<stablehlo_fast_module> handle) : handle_(std::move(handle)) {}

  static std::vector<Axis> axes_of(const stablehlo_fast_value* value, std::size_t dimension) {
    std::vector<Axis> axes(
        detail::call<std::size_t>(stablehlo_fast_value_count_axes, value, dimension));
    for (std::size_t index = 0; index < axes.size(); ++index) {
      Axis& axis = axes[index];
      const char* name = nullptr;
      detail::check(stablehlo_fast_value_get_axis(value, dimension, index, &name, &axis.pre_size,
                                                  &axis.size));
      axis.name = name;
    }
    return axes;
  }

  std::shared_ptr<const stablehlo_fast_module> handle_;
};

}  // namespace stablehlo_fast

#endif
