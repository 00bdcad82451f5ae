// The labels of one region's blocks, and the ops that branch to them.
#pragma once

#include <cstdint>
#include <span>

#include "text/read/draft.h"

namespace sf::text {

class BlockLabels {
 public:
  void define(const Label& label, uint32_t position);
  void add_branch(OpId op, std::span<const Label> successors);
  // Writes the positions of the blocks into the signatures of the branches, and starts afresh.
  void resolve(Module& module);

 private:
  struct Branch {
    OpId op;
    uint32_t num_successors;
  };

  ByteCache<uint32_t> positions_;
  FlatVector<Branch> branches_;
  FlatVector<Label> successors_;
};

}  // namespace sf::text
