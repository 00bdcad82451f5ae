// The analysis behind a report.
#include "analysis/places.h"
#include "bindings/rows.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

nb::object place_of(const Handle& handle, uint32_t op) {
  Places places(*handle);
  const PlaceId place = places.of(checked(handle->ops, op));
  return place ? nb::object(row(places[place].file, places[place].line)) : nb::none();
}

}  // namespace

void bind_analysis(nb::module_& m) { m.def("place_of", &place_of, "module"_a, "op"_a); }

}  // namespace sf::bindings
