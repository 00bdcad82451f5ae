#include <nanobind/nanobind.h>

NB_MODULE(_core, m) { m.doc() = "The native core of stablehlo_fast. It is not public."; }
