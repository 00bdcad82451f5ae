// The axis algebra: worked examples, and laws over every sub-axis of an axis of size 24.
#include "sharding/axes.h"

#include <algorithm>
#include <cstdio>
#include <vector>

namespace sf {
namespace {

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

using List = std::vector<AxisRef>;

// The ids are not in mesh order, so that sorting by id is noticed.
constexpr StringId kX{2}, kY{1}, kOne{3};
constexpr int64_t kSizeOfX = 24;
constexpr MeshAxis kAxes[] = {{kX, kSizeOfX}, {kY, 3}, {kOne, 1}};
constexpr Mesh kMesh{kAxes, {}};
constexpr AxisRef kWholeX{kX}, kWholeY{kY}, kWholeOne{kOne};

AxisRef x(int64_t pre_size, int64_t size) { return sub_axis(kX, pre_size, size, kMesh); }

List parts_of_x() {
  List parts;
  for (int64_t pre_size = 1; pre_size < kSizeOfX; ++pre_size) {
    for (int64_t size = 2; size <= kSizeOfX; ++size) {
      if (kSizeOfX % (pre_size * size) == 0) parts.push_back(x(pre_size, size));
    }
  }
  return parts;
}

// Whether the cuts of both are among those of one way of writing 24 as a product.
bool fit_one_split(const AxisRef& a, const AxisRef& b) {
  std::vector<int64_t> cuts = {a.pre_size, a.pre_size * size_of(a, kMesh), b.pre_size,
                               b.pre_size * size_of(b, kMesh)};
  std::ranges::sort(cuts);
  return cuts[1] % cuts[0] == 0 && cuts[2] % cuts[1] == 0 && cuts[3] % cuts[2] == 0;
}

class AxesTest {
 public:
  int run() {
    sizes();
    relations();
    clipping();
    prefixes_of_lists();
    merging_and_sorting();
    for (const AxisRef& a : parts_of_x()) {
      for (const AxisRef& b : parts_of_x()) laws(a, b);
    }
    std::printf("%d of %d checks failed\n", failures_, checks_);
    return failures_ ? 1 : 0;
  }

 private:
  void check(bool holds, const char* condition, int line) {
    ++checks_;
    if (holds) return;
    ++failures_;
    std::printf("%s:%d: %s\n", __FILE__, line, condition);
  }

  void sizes() {
    CHECK(size_of(kWholeX, kMesh) == 24);
    CHECK(size_of(x(2, 3), kMesh) == 3);
    CHECK(size_of(List{x(1, 4), kWholeY, kWholeOne}, kMesh) == 12);
    CHECK(size_of(List{}, kMesh) == 1);
    CHECK(x(1, 24) == kWholeX);
    CHECK(x(1, 12).is_sub_axis());
  }

  void relations() {
    CHECK(contains(kWholeX, x(12, 2)));
    CHECK(contains(x(2, 6), x(4, 3)));
    CHECK(!contains(x(1, 12), kWholeX));
    CHECK(!contains(kWholeX, kWholeY));
    CHECK(is_prefix(x(1, 2), kWholeX));
    CHECK(is_prefix(x(1, 2), x(1, 3)));
    CHECK(!is_prefix(x(2, 2), kWholeX));
    CHECK(!is_prefix(kWholeY, kWholeX));
    CHECK(overlap(x(1, 4), x(2, 4)));
    CHECK(overlap(kWholeOne, kWholeOne));
    CHECK(!overlap(x(1, 2), x(2, 2)));
    CHECK(!overlap(kWholeX, kWholeY));
    CHECK(can_coexist(x(1, 2), x(4, 3)));
    CHECK(can_coexist(x(1, 2), kWholeY));
    CHECK(!can_coexist(x(1, 2), x(3, 2)));
    CHECK(!can_coexist(x(1, 2), x(1, 3)));
  }

  void clipping() {
    CHECK(clip(kWholeX, List{}) == kWholeX);
    CHECK(clip(kWholeX, List{kWholeY}) == kWholeX);
    CHECK(clip(kWholeX, List{x(4, 2)}) == x(1, 4));
    CHECK(clip(kWholeX, List{x(8, 3), x(2, 2)}) == x(1, 2));
    CHECK(!clip(kWholeX, List{x(1, 2)}));
    CHECK(!clip(x(1, 2), List{x(3, 2)}));
    CHECK(!clip(kWholeOne, List{kWholeOne}));
  }

  void prefixes_of_lists() {
    const List both = {kWholeY, kWholeX};
    CHECK(is_prefix(List{}, both));
    CHECK(is_prefix(both, both));
    CHECK(is_prefix(List{kWholeY, x(1, 2)}, both));
    CHECK(!is_prefix(both, List{kWholeY}));
    CHECK(!is_prefix(List{x(1, 2), kWholeY}, List{kWholeX, kWholeY}));
    CHECK(std::ranges::equal(common_prefix(both, both), both));
    CHECK(std::ranges::equal(common_prefix(both, List{kWholeY, x(2, 2)}), List{kWholeY}));
    CHECK(std::ranges::equal(common_prefix(List{kWholeX, kWholeY}, List{x(1, 2), kWholeY}),
                             List{x(1, 2)}));
    CHECK(common_prefix(both, List{kWholeX}).empty());
  }

  void merging_and_sorting() {
    CHECK(!can_merge(x(2, 2), x(1, 2)));
    CHECK(!can_merge(kWholeY, kWholeY));
    CHECK(merge(x(2, 2), x(4, 3), kMesh) == x(2, 6));

    AxisList axes;
    append_merging(axes, List{kWholeOne, x(1, 2)}, kMesh);
    append_merging(axes, List{x(2, 12), kWholeY}, kMesh);
    CHECK(std::ranges::equal(axes, List{kWholeOne, kWholeX, kWholeY}));

    AxisList unsorted;
    append_merging(unsorted, List{kWholeY, x(2, 2), kWholeOne, x(1, 2)}, kMesh);
    sort_in_mesh_order(unsorted, kMesh);
    CHECK(std::ranges::equal(unsorted, List{x(1, 2), x(2, 2), kWholeY, kWholeOne}));
  }

  void laws(const AxisRef& a, const AxisRef& b) {
    CHECK(overlap(a, b) == overlap(b, a));
    CHECK(can_coexist(a, b) == fit_one_split(a, b));
    CHECK((contains(a, b) && contains(b, a)) == (a == b));
    CHECK(is_prefix(a, b) == (contains(b, a) && a.pre_size == b.pre_size));
    CHECK(before_in_mesh(a, b, kMesh) + before_in_mesh(b, a, kMesh) == (a != b));
    CHECK(std::ranges::equal(common_prefix(List{a}, List{b}), common_prefix(List{b}, List{a})));
    if (can_merge(a, b)) {
      AxisRef merged = merge(a, b, kMesh);
      CHECK(is_prefix(a, merged) && contains(merged, b));
      CHECK(size_of(merged, kMesh) == size_of(List{a, b}, kMesh));
    }
    if (std::optional<AxisRef> kept = clip(a, List{b})) {
      CHECK(is_prefix(*kept, a) && !overlap(*kept, b) && can_coexist(*kept, b));
      CHECK(clip(*kept, List{b}) == kept);
    }
  }

  int checks_ = 0;
  int failures_ = 0;
};

}  // namespace
}  // namespace sf

int main() { return sf::AxesTest().run(); }
