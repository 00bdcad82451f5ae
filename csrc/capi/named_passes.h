// From a name and a list of options, like "keep-sharding-rules xla-rules=false", to passes. Tests
// hold these to the Python package's tables. Both throw a BadArgument for what they don't know.
#pragma once

#include <string_view>
#include <vector>

#include "passes/pipeline.h"

namespace sf::capi {

// One pass, or one of the two pipelines.
std::vector<Pass> passes_named(std::string_view name, std::string_view options);
// The propagation pipeline, which here also takes the options of its propagation pass.
std::vector<Pass> propagation_passes(std::string_view options);

}  // namespace sf::capi
