// Gather and scatter, which mirror each other. Both move pieces of a table, chosen by indices.
#include "verify/ops/checks.h"

namespace sf::verifier {
namespace {

// The names that one op has for the dimension numbers, and the labels of its constraints on them.
struct Vocabulary {
  const char* attribute;
  const char* window;  // Dimensions of the pieces that run along the table.
  const char* collapsed;
  const char* table_batching;
  const char* indices_batching;
  const char* index_map;
  Label table_rank, vector_range, map_size, window_order, window_range, disjoint, collapsed_order,
      collapsed_range, batching_order, batching_range, indices_unique, indices_range,
      vector_not_batching, batching_count, batching_sizes, map_unique, map_range;
};

// clang-format off
constexpr Vocabulary kGather = {
    "dimension_numbers", "offset_dims", "collapsed_slice_dims", "operand_batching_dims",
    "start_indices_batching_dims", "start_index_map",
    "C1", "C2", "C3", "C4", "C5", "C6", "C7", "C8", "C10", "C11", "C13", "C14", "C15", "C16", "C17",
    "C18", "C19"};
// The specification gives dynamic_gather no batching dimensions, but MLIR does.
constexpr Vocabulary kDynamicGather = {
    kGather.attribute, kGather.window, kGather.collapsed, kGather.table_batching,
    kGather.indices_batching, kGather.index_map,
    "C1", "C2", "C3", "C4", "C5", "C6", "C6", "C7", {}, {}, {}, {}, {}, {}, {}, "C9", "C10"};
constexpr Vocabulary kScatter = {
    "scatter_dimension_numbers", "update_window_dims", "inserted_window_dims",
    "input_batching_dims", "scatter_indices_batching_dims", "scatter_dims_to_operand_dims",
    "C2", "C22", "C19", "C7", "C8", "C9", "C10", "C11", "C12", "C13", "C14", "C15", "C16", "C17",
    "C18", "C20", "C21"};
// clang-format on

// Checks the dimension numbers, and says where each dimension of the pieces comes from.
class Indexing {
 public:
  struct Origin {
    bool is_window;  // If so `dim` is one of the table, and otherwise one of the indices.
    size_t dim;
  };

  Indexing(const OpView& op, const Vocabulary& words, const Type& table, const Type& indices)
      : op_(op),
        words_(words),
        fields_(op.attribute(words.attribute)->fields),
        window_(op.ints(fields_, words.window)),
        vector_dim_(op.module.find_integer(fields_, "index_vector_dim")) {
    collapsed = op.ints(fields_, words.collapsed);
    batching = op.ints(fields_, words.table_batching);
    const size_t named = window_.size() + collapsed.size() + batching.size();
    if (named != table.rank()) {
      op.fail(words.table_rank, "{}, {} and {} have {} entries in all; expected the rank of {}",
              {window_.name, collapsed.name, batching.name, named, table});
    }
    op.expect_dim(words.vector_range, "index_vector_dim", vector_dim_, indices.rank() + 1);
    const bool has_vector = vector_dim_ < indices.rank();
    op.expect_sorted(words.window_order, window_);
    const DimSet is_window = op.expect_dims(words.window_range, words.window_order, window_,
                                            indices.rank() - (has_vector ? 1 : 0) + window_.size());

    op.expect_sorted(words.collapsed_order, collapsed);
    op.expect_sorted(words.batching_order, batching);
    DimSet is_batching =
        op.expect_dims(words.batching_range, words.disjoint, batching, table.rank());
    DimSet is_dropped = is_batching;
    op.expect_new_dims(words.collapsed_range, words.disjoint, collapsed, is_dropped);
    check_batching(table, indices);

    const NamedInts map = op.ints(fields_, words.index_map);
    const int64_t length = has_vector ? indices.shape[static_cast<size_t>(vector_dim_)] : 1;
    if (length != kDynamic) op.expect_size(words.map_size, map, static_cast<size_t>(length));
    op.expect_new_dims(words.map_range, words.map_unique, map, is_batching);

    size_t table_dim = 0;
    size_t indices_dim = 0;
    for (const bool runs_along_table : is_window) {
      if (runs_along_table) {
        while (is_dropped[table_dim]) ++table_dim;
      } else if (std::cmp_equal(indices_dim, vector_dim_)) {
        ++indices_dim;
      }
      origins.push_back({runs_along_table, runs_along_table ? table_dim++ : indices_dim++});
    }
  }

  NamedInts collapsed{};
  NamedInts batching{};
  SmallVector<Origin> origins;

 private:
  void check_batching(const Type& table, const Type& indices) const {
    const NamedInts paired = op_.ints(fields_, words_.indices_batching);
    op_.expect_dims(words_.indices_range, words_.indices_unique, paired, indices.rank());
    if (std::ranges::count(paired, vector_dim_) != 0) {
      op_.fail(words_.vector_not_batching, "{} {} holds index_vector_dim, {}",
               {paired.name, Ints(paired), vector_dim_});
    }
    op_.expect_size(words_.batching_count, paired, batching.size());
    for (size_t i = 0; i < paired.size(); ++i) {
      if (can_be_equal(table.shape[batching.dim(i)], indices.shape[paired.dim(i)])) continue;
      op_.fail(words_.batching_sizes, "batching dimension {} of {} and {} of {} differ in size",
               {batching[i], table, paired[i], indices});
    }
  }

  const OpView& op_;
  const Vocabulary& words_;
  NamedAttrs fields_;
  NamedInts window_;
  int64_t vector_dim_;
};

struct SliceLabels {
  Label collapsed, batching, range, shape;
};

// `sizes` has one entry for each dimension of the operand, or is null if they are not known.
void check_slices(const OpView& op, const Indexing& indexing, const Ints* sizes,
                  SliceLabels labels) {
  if (sizes != nullptr) {
    const Ints table = op.operand().shape;
    for (size_t d = 0; d < table.size(); ++d) {
      if ((*sizes)[d] >= 0 && (table[d] == kDynamic || (*sizes)[d] <= table[d])) continue;
      op.fail(labels.range, "slice size {} of dimension {} is not in [0, {}]",
              {(*sizes)[d], d, table[d]});
    }
    for (const auto& [dims, label] :
         {std::pair(indexing.collapsed, labels.collapsed), {indexing.batching, labels.batching}}) {
      for (size_t i = 0; i < dims.size(); ++i) {
        if ((*sizes)[dims.dim(i)] <= 1) continue;
        op.fail(label, "dimension {} is in {}, but its slice size is {}; expected at most 1",
                {dims[i], dims.name, (*sizes)[dims.dim(i)]});
      }
    }
  }
  Shape shape;
  for (const auto [is_window, dim] : indexing.origins) {
    shape.push_back(!is_window         ? op.dim(op.operand(1), dim)
                    : sizes != nullptr ? Dim{(*sizes)[dim]}
                                       : Dim());
  }
  op.expect_shape(labels.shape, "the result", op.result(), shape);
}

void check_update(const OpView& op, const Indexing& indexing, const Type& update,
                  const Type& indices) {
  op.expect_rank("C4", "the update", update, indexing.origins.size());
  for (size_t d = 0; d < update.rank(); ++d) {
    const auto [is_window, dim] = indexing.origins[d];
    const int64_t size = (is_window ? op.operand() : indices).shape[dim];
    if (can_be_equal(update.shape[d], size) || (is_window && update.shape[d] < size)) continue;
    op.fail("C4",
            "dimension {} of the update has size {}; expected {}{}, as dimension {} of the {}",
            {d, update.shape[d], is_window ? "at most " : "", size, dim,
             is_window ? "input" : "indices"});
  }
}

}  // namespace

void check_gather(const OpView& op) {
  const Indexing indexing(op, kGather, op.operand(0), op.operand(1));
  const NamedInts sizes = op.ints("slice_sizes");
  op.expect_size("C20", sizes, op.operand().rank());
  check_slices(op, indexing, &sizes, {"C9", "C12", "C21", "C22"});
  op.expect_same_element("C23", "the result", op.result(), op.operand());
}

void check_dynamic_gather(const OpView& op) {
  const Indexing indexing(op, kDynamicGather, op.operand(0), op.operand(1));
  if (op.operand(2).shape[0] != op.operand().rank()) {
    op.fail("C11", "slice_sizes is {}; expected one element for each dimension of {}",
            {op.operand(2), op.operand()});
  }
  const auto constant = op.constant(2);
  const Ints sizes = constant ? constant->span() : Ints();
  check_slices(op, indexing, constant ? &sizes : nullptr, {"C8", {}, "C12", "C13"});
  op.expect_element("C14", "the result", op.result(), op.operand());
}

void check_scatter(const OpView& op) {
  const size_t count = op.num_operands() / 2;
  const TypeIds inputs = op.signature.operands.first(count);
  const TypeIds updates = op.signature.operands.last(count);
  const Type& table = op.operand();
  const Type& indices = op.operand(count);
  const Type& pieces = op.type(updates[0]);
  for (size_t i = 1; i < count; ++i) {
    op.expect_sizes("C1", "a later input", op.type(inputs[i]), table.shape);
    op.expect_sizes("C3", "a later update", op.type(updates[i]), pieces.shape);
  }

  const Indexing indexing(op, kScatter, table, indices);
  for (const TypeId update : updates) check_update(op, indexing, op.type(update), indices);

  const Body body = op.body();
  check_reducer(op, "C23", body, inputs, updates);
  op.expect_count("C24", "results", op.num_results(), count);
  for (size_t i = 0; i < count; ++i) {
    op.expect_shape("C24", "a result", op.result(i), op.shape(op.operand(i)));
    op.expect_element("C25", "a result", op.result(i), op.type(body.returned[i]));
  }
}

}  // namespace sf::verifier
