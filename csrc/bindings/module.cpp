// Text to a module and back.
#include "bindings/bindings.h"
#include "text/parser.h"
#include "text/printer.h"
#include "verify/verify.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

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

// The source points into `text`, a str or bytes, and keeps it alive.
SourceText borrow(nb::handle text, nb::handle name) {
  const auto drop = [](PyObject* object) {
    // The last module may go in any thread, with or without the GIL, or after Python has.
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire acquired;
    Py_DECREF(object);
  };
  return {std::string(bytes_of(name)), bytes_of(text),
          std::shared_ptr<PyObject>(text.inc_ref().ptr(), drop)};
}

Handle parse_and_verify(nb::handle text, nb::handle name, const Limits* given_limits,
                        bool allow_unregistered_dialects) {
  const SourceText source = borrow(text, name);
  const Limits limits = given_limits ? *given_limits : Limits();
  return call_core(source, limits, [&](const Control& control) {
    auto module = std::make_shared<const Module>(
        parse(source, {.allow_unregistered_dialects = allow_unregistered_dialects}, control));
    verify(*module, control);
    return Handle{std::move(module), limits};
  });
}

FlatVector<char> printed(const Handle& handle, bool generic, bool locations) {
  return call_core(handle, [&](const Control& control) {
    return print(*handle, {.generic = generic, .locations = locations}, control);
  });
}

}  // namespace

void bind_module(nb::module_& m) {
  nb::class_<Limits>(m, "Limits")
      .def(nb::init<>())
      .def_rw("nesting_depth", &Limits::nesting_depth)
      .def_rw("rank", &Limits::rank)
      .def_rw("mesh_axes", &Limits::mesh_axes)
      .def_rw("expanded_ops", &Limits::expanded_ops);

  nb::class_<Handle>(m, "Module")
      .def_prop_ro("file", [](const Handle& handle) { return to_str(handle->source->name); })
      .def_ro("limits", &Handle::limits)
      .def(
          "text",
          [](const Handle& handle, bool generic, bool locations) {
            const FlatVector<char> text = printed(handle, generic, locations);
            return to_str({text.data(), text.size()});
          },
          "generic"_a, "locations"_a)
      .def(
          "encoded_text",
          [](const Handle& handle, bool generic, bool locations) {
            const FlatVector<char> text = printed(handle, generic, locations);
            return nb::bytes(text.data(), text.size());
          },
          "generic"_a, "locations"_a);

  m.def("parse", &parse_and_verify, "text"_a, "name"_a, "limits"_a.none(),
        "allow_unregistered_dialects"_a);
}

}  // namespace sf::bindings
