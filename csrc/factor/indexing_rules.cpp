// The rules of gather and scatter. The *table* is gather's operand, or scatter's inputs and
// results. The *pieces* are gather's result, or scatter's updates.
#include "factor/rule_families.h"

namespace sf {
namespace {

using enum FactorKind;

struct Indexing {
  bool is_gather;
  uint32_t indices;  // The tensors ahead of it are the table's.
  std::span<const int64_t> window_dims;
  std::span<const int64_t> collapsed_dims;
  std::span<const int64_t> table_batching_dims;
  std::span<const int64_t> indices_batching_dims;
  int64_t index_vector_dim;
  FactorKind batch_kind;
};

class IndexingRule {
 public:
  IndexingRule(RuleBuilder& rule, const Indexing& op) : rule_(rule), op_(op) {}

  void build() {
    const uint32_t pieces = op_.indices + 1;
    int64_t table_dim = 0;
    int64_t indices_dim = 0;
    for (int64_t dim = 0; dim < rule_.rank(pieces); ++dim) {
      if (has(op_.window_dims, dim)) {
        while (has(op_.collapsed_dims, table_dim) || has(op_.table_batching_dims, table_dim)) {
          ++table_dim;
        }
        add_window(table_dim++, dim, rule_.size(pieces, dim));
      } else {
        if (indices_dim == op_.index_vector_dim) ++indices_dim;
        add_batch(indices_dim++, dim, rule_.size(pieces, dim));
      }
    }
    for (const int64_t dim : op_.collapsed_dims) {
      const int64_t size = rule_.size(0, dim);
      const FactorKind gathered = size == 1 ? kNeedReplication : kReduction;
      rule_.factor(size, op_.is_gather ? gathered : kPlain);
      on_table(dim);
    }
    if (op_.index_vector_dim < rule_.rank(op_.indices)) {
      rule_.factor(rule_.size(op_.indices, op_.index_vector_dim), kNeedReplication);
      rule_.on(op_.indices, op_.index_vector_dim);
    }
  }

 private:
  void on_table(int64_t dim) {
    rule_.on_each(0, op_.indices, dim);
    if (!op_.is_gather) rule_.on_results(dim);
  }
  void on_pieces(int64_t dim) { rule_.on_each(op_.indices + 1, 2 * op_.indices + 1, dim); }

  void add_window(int64_t table_dim, int64_t dim, int64_t size) {
    const int64_t table_size = rule_.size(0, table_dim);
    const bool whole = size == table_size;
    if (whole || (op_.is_gather && size != 1)) {
      rule_.factor(table_size, whole ? kPlain : kNeedReplication, !whole);
      on_table(table_dim);
    } else {
      rule_.factor(table_size, op_.is_gather ? kReduction : kNeedReplication);
      on_table(table_dim);
      rule_.factor(size, kNeedReplication);
    }
    on_pieces(dim);
  }

  void add_batch(int64_t indices_dim, int64_t dim, int64_t size) {
    const std::span<const int64_t> listed = op_.indices_batching_dims;
    const auto at = static_cast<size_t>(std::ranges::find(listed, indices_dim) - listed.begin());
    rule_.factor(size, at < listed.size() ? kPlain : op_.batch_kind).on(op_.indices, indices_dim);
    if (at < listed.size()) on_table(op_.table_batching_dims[at]);
    on_pieces(dim);
  }

  RuleBuilder& rule_;
  const Indexing& op_;
};

}  // namespace

void add_gather_factors(RuleBuilder& rule, const RuleSubject& op) {
  const NamedAttrs numbers = op.fields("dimension_numbers");
  const Indexing indexing{
      .is_gather = true,
      .indices = 1,
      .window_dims = op.tables.find_ints(numbers, "offset_dims"),
      .collapsed_dims = op.tables.find_ints(numbers, "collapsed_slice_dims"),
      .table_batching_dims = op.tables.find_ints(numbers, "operand_batching_dims"),
      .indices_batching_dims = op.tables.find_ints(numbers, "start_indices_batching_dims"),
      .index_vector_dim = op.tables.find_integer(numbers, "index_vector_dim"),
      .batch_kind = kPlain};
  IndexingRule(rule, indexing).build();
}

void add_scatter_factors(RuleBuilder& rule, const RuleSubject& op) {
  const NamedAttrs numbers = op.fields("scatter_dimension_numbers");
  const Indexing indexing{
      .is_gather = false,
      .indices = rule.num_operands() / 2,
      .window_dims = op.tables.find_ints(numbers, "update_window_dims"),
      .collapsed_dims = op.tables.find_ints(numbers, "inserted_window_dims"),
      .table_batching_dims = op.tables.find_ints(numbers, "input_batching_dims"),
      .indices_batching_dims = op.tables.find_ints(numbers, "scatter_indices_batching_dims"),
      .index_vector_dim = op.tables.find_integer(numbers, "index_vector_dim"),
      .batch_kind = op.special_case ? kReduction : kNeedReplication};
  IndexingRule(rule, indexing).build();
}

}  // namespace sf
