// Which outputs of a step are the next values of its inputs.
#pragma once

#include "analysis/program.h"

namespace sf {

struct StatePair {
  TensorId input;           // No id if the output is not state.
  bool is_certain = false;  // The names or a donation say so, and not only the flow of data.
};

// One for each output.
FlatVector<StatePair> pair_state(const Subject& subject);

// The attributes of an argument (`arg_attrs`) or a result (`res_attrs`) of a function.
NamedAttrs attributes_at(const Module& module, OpId function, std::string_view list,
                         uint32_t position);
// The pytree path of a result; empty if it has none.
std::string_view result_path(const Module& module, OpId function, uint32_t position);

}  // namespace sf
