// The table of passes, and running them.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings/bindings.h"
#include "passes/pipeline.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

const PassInfo& info_of(const Pass& pass) { return all_passes()[static_cast<size_t>(pass.kind)]; }

std::vector<Pass> default_passes() {
  std::vector<Pass> passes;
  for (const PassInfo& info : all_passes()) passes.push_back({info.kind});
  return passes;
}

// `after_round` gets a copy of the module, since Python may keep what it is given.
Observer observer_calling(const Handle& handle, nb::handle after_round, nb::handle before_pass) {
  Observer observer;
  if (!before_pass.is_none()) {
    observer.before_pass = [before_pass](size_t pass) {
      const WithGil acquired;
      before_pass(pass);
    };
  }
  if (!after_round.is_none()) {
    observer.after_round = [&handle, after_round](const Module& module, size_t pass,
                                                  int64_t priority) {
      Handle copy = handle.derive(Module(module));
      const WithGil acquired;
      after_round(std::move(copy), pass, priority);
    };
  }
  return observer;
}

Handle run_passes(const Handle& handle, const std::vector<Pass>& passes, Trace* trace,
                  nb::handle after_round, nb::handle before_pass) {
  Observer observer = observer_calling(handle, after_round, before_pass);
  observer.trace = trace;
  return call_core(handle, [&](const Control& control) {
    return handle.derive(run(*handle, passes, control, observer));
  });
}

Handle run_default_pipeline(const Handle& handle) {
  return run_passes(handle, propagation_pipeline(false), nullptr, Py_None, Py_None);
}

template <typename T>
void bind_option(nb::class_<Pass>& pass, const char* name, T PropagationOptions::* field) {
  pass.def_prop_rw(
      name, [field](const Pass& self) { return self.propagation.*field; },
      [field](Pass& self, T value) { self.propagation.*field = value; });
}

}  // namespace

void bind_passes(nb::module_& m) {
  nb::class_<Pass> pass(m, "Pass");
  pass.def_prop_ro("name", [](const Pass& self) { return info_of(self).name; })
      .def_prop_ro("on_functions",
                   [](const Pass& self) { return info_of(self).anchor == OpKind::kFunc; })
      .def_prop_rw(
          "strategies",
          [](const Pass& self) { return static_cast<int>(self.propagation.strategies); },
          [](Pass& self, int value) {
            self.propagation.strategies = static_cast<Strategies>(value);
          })
      .def_rw("single_device_mesh_names", &Pass::single_device_mesh_names)
      .def_rw("dedup_functions_fully", &Pass::dedup_functions_fully)
      .def_rw("sink_origins", &Pass::sink_origins)
      .def_rw("sink_propagation_edges", &Pass::sink_propagation_edges);
  bind_option(pass, "op_priorities", &PropagationOptions::op_priorities);
  bind_option(pass, "conservative", &PropagationOptions::conservative);
  bind_option(pass, "keep_rules", &PropagationOptions::keep_rules);
  bind_option(pass, "xla_rules", &PropagationOptions::xla_rules);
  bind_option(pass, "memoize", &PropagationOptions::memoize);

  nb::class_<Trace>(m, "Trace").def(nb::init<>());

  m.def("all_passes", &default_passes);
  m.def("import_pipeline", &import_pipeline);
  m.def("propagation_pipeline", &propagation_pipeline, "dedup_functions_fully"_a);
  m.def("run", &run_passes, "module"_a, "passes"_a, "trace"_a.none() = nb::none(),
        "after_round"_a.none() = nb::none(), "before_pass"_a.none() = nb::none());
  m.def("propagate", &run_default_pipeline, "module"_a);
}

}  // namespace sf::bindings
