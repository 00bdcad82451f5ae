// Native records as Python tuples, and ids from Python as checked ids.
#pragma once

#include <type_traits>

#include "bindings/bindings.h"

namespace sf::bindings {

using Row = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

// An id that names nothing becomes None.
template <typename Tag>
nb::object to_python(Id<Tag> id) {
  return id ? nb::object(nb::int_(id.index)) : nb::none();
}
inline nb::object to_python(std::string_view text) { return to_str(text); }
inline nb::object to_python(nb::object object) { return object; }
template <typename T>
  requires std::is_arithmetic_v<T>
nb::object to_python(T number) {
  return nb::cast(number);
}
template <typename T>
nb::object or_none(bool present, const T& item) {
  return present ? to_python(item) : nb::none();
}

template <typename... Fields>
Row row(const Fields&... fields) {
  return nb::make_tuple(to_python(fields)...);
}

template <typename Items, typename Convert>
Row row_of(const Items& items, Convert convert) {
  nb::list converted;
  for (const auto& item : items) converted.append(to_python(convert(item)));
  return nb::tuple(converted);
}
template <typename Items>
Row row_of(const Items& items) {
  return row_of(items, [](const auto& item) { return item; });
}

// For `memoryview(...).cast("I")`.
inline nb::bytes to_words(std::span<const uint32_t> words) {
  return nb::bytes(words.data(), words.size_bytes());
}

// The id at `index` of a store or an interner. Raises IndexError if there is none.
template <typename Table>
auto checked(const Table& table, uint32_t index) {
  if (index >= table.size()) throw nb::index_error("no such id in this module");
  return table.ids()[index];
}

}  // namespace sf::bindings
