// What ties a module to one framework or back end.
#include "verify/portability.h"

#include "bindings/bindings.h"

namespace sf::bindings {

void bind_portability(nb::module_& m) {
  m.def(
      "find_ties",
      [](const Handle& handle) {
        constexpr const char* kKinds[] = {"ops", "attributes", "custom_calls"};
        nb::list ties;
        for (const Tie& tie :
             call_core(handle, [&](const Control&) { return find_ties(*handle); })) {
          ties.append(nb::make_tuple(kKinds[static_cast<size_t>(tie.kind)], to_str(tie.name),
                                     tie.count, tie.first_line));
        }
        return ties;
      },
      nb::arg("module"),
      nb::sig("def find_ties(module: Module) -> list[tuple[str, str, int, int]]"));
}

}  // namespace sf::bindings
