// Keeps from the passes what they cannot take, and catches the invalid IR that they can leave.
#pragma once

#include <cstdint>

#include "passes/pipeline.h"
#include "passes/workspace.h"

namespace sf {

// Throws for a valid module that the passes do not support.
void check_input_of_passes(const Module& module);

// Shardy verifies after each pass, and fails if one has left invalid IR. Doing that blindly would
// cost more than the passes, so the verifier runs only where one of them can have gone wrong.
class Watchdog {
 public:
  explicit Watchdog(Workspace& workspace);

  void check_after(PassKind pass, bool is_last);

 private:
  Workspace& workspace_;
  const Module& module_;
  bool after_every_pass_ = false;
  uint32_t checked_shardings_ = 0;
};

}  // namespace sf
