#include "bindings/blank_str.h"

#include "text/printer.h"

namespace sf::bindings {

// The stable ABI has no call that makes a blank string. But an ASCII string is its own UTF-8 form,
// so the pointer to that form leads to its characters. A trial write makes sure of it.
BlankStr::BlankStr(size_t bytes) : string_(nb::str("  ")) {
  resize(std::max<size_t>(bytes, 2));  // Shorter strings are shared.
  char* data = const_cast<char*>(PyUnicode_AsUTF8AndSize(string_.ptr(), nullptr));
  if (data == nullptr) throw nb::python_error();
  data[0] = 'x';
  if (PyUnicode_ReadChar(string_.ptr(), 0) == 'x') room_ = {data, bytes};
}

nb::str BlankStr::finish(std::string_view text) && {
  if (text.data() != room_.data() || !is_ascii(text)) return to_str(text);
  resize(text.size());
  return nb::steal<nb::str>(string_.release());
}

void BlankStr::resize(size_t bytes) {
  PyObject* string = string_.release().ptr();
  const int status = PyUnicode_Resize(&string, static_cast<Py_ssize_t>(bytes));
  string_ = nb::steal(string);
  if (status != 0) throw nb::python_error();
}

}  // namespace sf::bindings
