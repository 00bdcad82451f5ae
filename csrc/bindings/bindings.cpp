#include "bindings/bindings.h"

#include <chrono>

namespace sf::bindings {
namespace {

nb::object new_python_error(const Error& error, const SourceText* source) {
  const nb::object error_at = nb::module_::import_("stablehlo_fast._error").attr("error_at");
  const Position position = source ? position_in(source->text, error.offset()) : Position();
  return error_at(to_str(error.cause()), source ? nb::object(to_str(source->name)) : nb::none(),
                  position.line, position.column,
                  nb::bytes(position.line_text.data(), position.line_text.size()));
}

}  // namespace

Control interruptible(const Limits& limits) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL can mean waiting for another thread, so most polls only read the clock.
  constexpr auto kInterval = std::chrono::milliseconds(100);
  return {limits, [kInterval, due = Clock::time_point()]() mutable {
            const Clock::time_point now = Clock::now();
            if (now < due) return;
            const bool first = due == Clock::time_point();
            due = now + kInterval;
            if (first) return;
            const nb::gil_scoped_acquire acquired;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
          }};
}

void raise_error(const Error& error, const SourceText* source) {
  const nb::object raised = new_python_error(error, source);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

nb::str to_str(std::string_view bytes) {
  PyObject* text =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (!text) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

}  // namespace sf::bindings
