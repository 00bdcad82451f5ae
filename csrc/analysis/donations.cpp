#include "analysis/donations.h"

#include <algorithm>

#include "ir/symbols.h"
#include "sharding/axes.h"
#include "support/flat_map.h"

namespace sf {
namespace {

constexpr std::string_view kAlias = "tf.aliasing_output";
constexpr std::string_view kDonor = "jax.buffer_donor";
constexpr uint32_t kNone = UINT32_MAX;

// What one device holds of a value, going by its annotation alone.
struct Shard {
  TypeId type;
  uint64_t elements = 1;
};

class Shards {
 public:
  Shards(Module& module, const Symbols& symbols) : module_(module), symbols_(symbols) {}

  Shard of(ValueId id) {
    const Value& value = module_.values[id];
    return known_.get_or_make({value.type, value.sharding}, [&] { return compute(value); });
  }

 private:
  struct Key {
    TypeId type;
    ShardingId sharding;
  };

  Shard compute(const Value& value) {
    const Type& type = module_.types[value.type];
    if (type.kind != TypeKind::kTensor || !type.has_static_shape()) return {value.type};
    SmallVector<int64_t> shape(type.shape);
    Shard shard;
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      if (value.sharding && dim < module_.shardings[value.sharding].dims.size()) {
        const AxesId axes = module_.shardings[value.sharding].dims[dim].axes;
        const int64_t parts = size_of(module_.axes[axes], symbols_.mesh_of(value.sharding));
        shape[dim] = shape[dim] / parts + (shape[dim] % parts != 0 ? 1 : 0);
      }
      shard.elements *= static_cast<uint64_t>(shape[dim]);
    }
    shard.type = module_.tensor_type(shape, type.element);
    return shard;
  }

  Module& module_;
  const Symbols& symbols_;
  FlatMap<Key, Shard> known_;
};

struct Donation {
  uint32_t argument = 0;
  uint32_t next_of_type = kNone;
  uint32_t alias = kNone;
  bool is_paired = false;
};

}  // namespace

// Each result takes the first free donation with its shard's type, and is its alias if it is
// annotated. The other donations are left to XLA, unless no result could use them.
void restate_donations(Module& module) {
  const Symbols symbols(module);
  const OpId main = symbols.main_function();
  const Attr* list = module.find(module.attributes(main), "arg_attrs");
  if (list == nullptr) return;
  FlatVector<AttrId> dictionaries(list->items);
  Shards shards(module, symbols);

  FlatVector<Donation> donations;  // The last argument first.
  FlatMap<TypeId, uint32_t> first_of_type;
  for (uint32_t index = dictionaries.size(); index-- > 0;) {
    const NamedAttrs fields = module.attrs[dictionaries[index]].fields;
    if (!module.find_id(fields, kAlias) && module.find_integer(fields, kDonor) == 0) continue;
    uint32_t& first =
        first_of_type.get_or_add(shards.of(module.arguments(main)[index]).type, kNone);
    donations.push_back({index, std::exchange(first, donations.size())});
  }
  if (donations.empty()) return;

  const IdRange<ValueId> results = module.ops[main].results();
  FlatMap<uint64_t, uint32_t> free_results;  // By their number of elements.
  bool any_open = false;
  for (const ValueId result : results) {
    const Shard shard = shards.of(result);
    const ShardingId sharding = module.values[result].sharding;
    const bool is_fixed =
        sharding && std::ranges::all_of(module.shardings[sharding].dims, &DimSharding::closed);
    any_open |= !is_fixed;
    uint32_t& first = first_of_type.get_or_add(shard.type, kNone);
    if (first == kNone) ++free_results[shard.elements];
    if (first == kNone) continue;
    Donation& donation = donations[std::exchange(first, donations[first].next_of_type)];
    donation.is_paired = true;
    if (is_fixed) donation.alias = results.position_of(result);
  }

  for (uint32_t index = donations.size(); index-- > 0;) {
    const Donation& donation = donations[index];
    bool is_donor = donation.alias == kNone;
    if (!donation.is_paired && !any_open) {
      uint32_t& left = free_results[shards.of(module.arguments(main)[donation.argument]).elements];
      is_donor = left > 0;
      left -= is_donor ? 1 : 0;
    }
    AttrId& dictionary = dictionaries[donation.argument];
    NamedAttrList fields(module.attrs[dictionary].fields);
    if (donation.alias != kNone && module.find_integer(fields, kAlias, -1) == donation.alias)
      continue;
    module.set(fields, kAlias,
               donation.alias == kNone ? AttrId() : module.integer_attr(donation.alias, 32));
    module.set(fields, kDonor, is_donor ? module.integer_attr(1, 1) : AttrId());
    dictionary = module.dictionary_attr(fields);
  }
  module.set_signature(main, module.with_attribute(module.ops[main].signature, "arg_attrs",
                                                   module.array_attr(dictionaries)));
}

}  // namespace sf
