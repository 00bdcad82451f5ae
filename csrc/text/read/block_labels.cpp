#include "text/read/block_labels.h"

namespace sf::text {

void BlockLabels::define(const Label& label, uint32_t position) {
  const ByteCache<uint32_t>::Key key(label.name);
  if (positions_.find(key) != nullptr) {
    throw Error(label.offset, "this region already has a block ", label.name);
  }
  positions_.add(key, position);
}

void BlockLabels::add_branch(OpId op, std::span<const Label> successors) {
  branches_.push_back({op, static_cast<uint32_t>(successors.size())});
  successors_.append(successors);
}

void BlockLabels::resolve(Module& module) {
  const Label* label = successors_.begin();
  for (const Branch& branch : branches_) {
    SmallVector<uint32_t> positions;
    for (; positions.size() < branch.num_successors; ++label) {
      const uint32_t* position = positions_.find(ByteCache<uint32_t>::Key(label->name));
      if (position == nullptr) throw Error(label->offset, "this region has no block ", label->name);
      positions.push_back(*position);
    }
    Signature signature = module.signature(branch.op);
    signature.successors = positions;
    module.set_signature(branch.op, module.signatures.intern(signature));
  }
  *this = {};
}

}  // namespace sf::text
