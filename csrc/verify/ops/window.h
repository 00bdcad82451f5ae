// The sliding windows of convolution, reduce_window and select_and_scatter.
#pragma once

#include "verify/ops/op_view.h"

namespace sf::verifier {

// One dimension of a window, and of the base that it slides over.
struct WindowDim {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t base_dilation = 1;
  int64_t dilation = 1;
  int64_t low = 0;
  int64_t high = 0;
};

class Window {
 public:
  Window(const OpView& op, Label positive, NamedInts sizes);

  // Each reads an optional attribute. As in MLIR, an empty list counts as absent.
  void read(int64_t WindowDim::* field, const char* name, Label count, Label positive);
  void read_padding(Label label);

  // In how many places the window fits along a base of this size.
  int64_t positions(size_t dim, int64_t base) const;

 private:
  const OpView& op_;
  SmallVector<WindowDim> dims_;
};

}  // namespace sf::verifier
