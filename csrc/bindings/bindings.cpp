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

std::string_view bytes_of(nb::handle text) {
  Py_ssize_t size = 0;
  char* raw = nullptr;
  const char* data = nullptr;
  if (nb::isinstance<nb::str>(text)) {
    data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  } else if (PyBytes_AsStringAndSize(text.ptr(), &raw, &size) == 0) {
    data = raw;
  }
  if (!data) throw nb::python_error();
  return {data, static_cast<size_t>(size)};
}

std::string file_name(const nb::str& name) {
  const nb::object encoded =
      nb::steal(PyUnicode_AsEncodedString(name.ptr(), "utf-8", "surrogateescape"));
  if (!encoded.is_valid()) throw nb::python_error();
  return std::string(bytes_of(encoded));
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
            const WithGil acquired;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
          }};
}

void raise_error(const Error& error, const SourceText* source) {
  const nb::object raised = new_python_error(error, source);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

SourceText borrow(nb::handle text, const nb::str& name) {
  const auto drop = [](PyObject* object) {
    // The last module may go in any thread, with or without the GIL, or after Python has.
    if (!nb::is_alive()) return;
    const WithGil acquired;
    Py_DECREF(object);
  };
  return {file_name(name), bytes_of(text), std::shared_ptr<PyObject>(text.inc_ref().ptr(), drop)};
}

nb::str to_str(std::string_view bytes) {
  PyObject* text =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (!text) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

}  // namespace sf::bindings
