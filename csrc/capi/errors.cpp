#include "capi/errors.h"

#include <exception>
#include <new>
#include <string>

struct stablehlo_fast_error {
  std::string cause;
  std::string file;
  size_t line = 0;
  size_t column = 0;
};

namespace sf::capi {
namespace {

// Short enough to need no allocation. It is shared, and never freed.
stablehlo_fast_error* out_of_memory() {
  static const stablehlo_fast_error kError{"out of memory"};
  return const_cast<stablehlo_fast_error*>(&kError);
}

stablehlo_fast_error describe_current(const SourceText* source) {
  try {
    throw;
  } catch (const BadArgument& error) {
    return {error.cause()};
  } catch (const Error& error) {
    if (source == nullptr) return {error.cause()};
    const Position position = position_in(source->text, error.offset());
    return {error.cause(), source->name, position.line, position.column};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {concat("internal error: ", error.what())};
  } catch (...) {
    return {"internal error"};
  }
}

}  // namespace

stablehlo_fast_error* current_error(const SourceText* source) noexcept {
  try {
    return new stablehlo_fast_error(describe_current(source));
  } catch (...) {
    return out_of_memory();
  }
}

}  // namespace sf::capi

const char* stablehlo_fast_error_cause(const stablehlo_fast_error* error) {
  return error ? error->cause.c_str() : nullptr;
}

const char* stablehlo_fast_error_file(const stablehlo_fast_error* error) {
  return error ? error->file.c_str() : nullptr;
}

size_t stablehlo_fast_error_line(const stablehlo_fast_error* error) {
  return error ? error->line : 0;
}

size_t stablehlo_fast_error_column(const stablehlo_fast_error* error) {
  return error ? error->column : 0;
}

void stablehlo_fast_error_free(stablehlo_fast_error* error) {
  if (error != sf::capi::out_of_memory()) delete error;
}
