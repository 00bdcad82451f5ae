#include "verify/ops/window.h"

namespace sf::verifier {

Window::Window(const OpView& op, Label positive, NamedInts sizes) : op_(op) {
  for (const int64_t size : sizes) {
    if (size < 1 && size != kDynamic) op.expect_at_least(positive, sizes, 1);
    dims_.push_back({size});
  }
}

void Window::read(int64_t WindowDim::* field, const char* name, Label count, Label positive) {
  const NamedInts values = op_.ints(name);
  if (values.empty()) return;
  op_.expect_size(count, values, dims_.size());
  op_.expect_at_least(positive, values, 1);
  for (size_t d = 0; d < dims_.size(); ++d) dims_[d].*field = values[d];
}

void Window::read_padding(Label label) {
  const Attr* padding = op_.attribute("padding");
  if (padding == nullptr) return;
  const Type& type = op_.type(padding->type);
  if (type.rank() != 2 || type.shape[1] != 2 ||
      (type.shape[0] != dims_.size() && type.shape[0] != 0)) {
    op_.fail(label, "padding has the shape {}; expected [{}, 2]", {type.shape, dims_.size()});
  }
  for (size_t d = 0; std::cmp_less(d, type.shape[0]); ++d) {
    dims_[d].low = op_.module.dense_integer(*padding, 2 * d);
    dims_[d].high = op_.module.dense_integer(*padding, 2 * d + 1);
  }
}

int64_t Window::positions(size_t dim, int64_t base) const {
  const WindowDim& window = dims_[dim];
  if (base == kDynamic || window.size == kDynamic) return kDynamic;
  const auto dilated = [&](int64_t size, int64_t dilation) {
    return size <= 0 ? 0 : op_.add(op_.multiply(size - 1, dilation), 1);
  };
  const int64_t room =
      op_.add(dilated(base, window.base_dilation), op_.add(window.low, window.high));
  const int64_t extent = dilated(window.size, window.dilation);
  return extent > room ? 0 : (room - extent) / window.stride + 1;
}

}  // namespace sf::verifier
