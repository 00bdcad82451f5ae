#include "text/read/op_builder.h"

#include <algorithm>

namespace sf::text {
namespace {

std::string counted(size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string_view description_of(AttrKind kind) {
  if (kind == AttrKind::kSharding) return "a #sdy.sharding";
  if (kind == AttrKind::kShardings) return "a #sdy.sharding_per_value";
  if (kind == AttrKind::kRule) return "a #sdy.op_sharding_rule";
  if (kind == AttrKind::kSymbol) return "a symbol, as @name";
  if (kind == AttrKind::kType) return "a function type";
  return kind == AttrKind::kArray ? "an array" : "a string";
}

const Attr* take_from(const Module& module, NamedAttrList& attributes, std::string_view name,
                      AttrKind kind, Offset offset) {
  NamedAttr* entry =
      std::ranges::find(attributes, name, [&](NamedAttr it) { return module.strings[it.name]; });
  if (entry == attributes.end()) return nullptr;
  const Attr& attr = module.attrs[entry->value];
  if (attr.kind != kind) throw Error(offset, name, " must be ", description_of(kind), " here");
  std::copy(entry + 1, attributes.end(), entry);
  attributes.pop_back();
  return &attr;
}

}  // namespace

void check_operand_count(const Draft& draft) {
  if (draft.operands.size() != draft.operand_types.size()) {
    throw Error(draft.offset, shown(draft.name), " has ", counted(draft.operands.size(), "operand"),
                " but ", counted(draft.operand_types.size(), "operand type"));
  }
}

void add_function_entry(Module& module, FunctionSide& side, TypeId type, NamedAttrList& attributes,
                        Offset offset) {
  const Attr* sharding = take_from(module, attributes, "sdy.sharding", AttrKind::kSharding, offset);
  side.types.push_back(type);
  side.shardings.push_back(sharding != nullptr ? sharding->id<ShardingId>() : ShardingId());
  side.dictionaries.push_back(attributes.empty() ? AttrId() : module.dictionary_attr(attributes));
}

Recipe OpBuilder::recipe_for(Draft& draft) {
  check_operand_count(draft);
  merge_attributes(draft);
  Recipe recipe;
  if (draft.applied != OpKind::kUnknown) add_applied_signatures(draft, recipe);
  if (draft.kind == OpKind::kFunc && !draft.generic) draft.num_regions = 1;
  check_counts(draft);
  add_implied_attributes(draft);
  take_symbol(draft, recipe);

  if (const Attr* rule = take(draft, "sdy.sharding_rule", AttrKind::kRule)) {
    recipe.rule = rule->id<RuleId>();
  }
  if (draft.kind == OpKind::kFunc) {
    take_function(draft);
  } else if (draft.kind == OpKind::kManualComputation || draft.kind == OpKind::kNamedComputation) {
    take_computation(draft, recipe);
  } else if (has_trait(draft.kind, trait::kOwnSharding)) {
    const std::string_view name = own_sharding_name(draft.kind);
    const Attr* sharding = draft.kind == OpKind::kDataFlowEdge
                               ? take(draft, name, AttrKind::kSharding)
                               : &take_required(draft, name, AttrKind::kSharding);
    if (sharding != nullptr) recipe.shardings = sharding->ints.data();
  } else if (!draft.result_types.empty()) {
    recipe.shardings = take_shardings(draft, "sdy.sharding", draft.result_types.size());
  }

  recipe.signature = module_.signatures.intern(
      {.kind = draft.kind,
       .name = draft.kind == OpKind::kUnknown ? module_.strings.intern(draft.name) : StringId(),
       .num_regions = draft.num_regions,
       .properties = draft.properties,
       .operands = draft.operand_types,
       .results = draft.kind == OpKind::kFunc ? draft.outputs.types : draft.result_types,
       .attributes = attributes_});
  return recipe;
}

void OpBuilder::complete(OpId op, const Draft& draft) {
  if (!draft.blocks.empty()) module_.link_blocks(op, draft.blocks);
  if (draft.kind != OpKind::kFunc) return;
  const auto set_shardings = [&](IdRange<ValueId> values, const FunctionSide& side) {
    for (const ValueId it : values) {
      module_.values[it].sharding = side.shardings[values.position_of(it)];
    }
  };
  set_shardings(module_.arguments(op), draft.inputs);
  set_shardings(module_.ops[op].results(), draft.outputs);
}

// If both give an attribute, the properties of the generic form win, but a piece of a pretty form
// loses to the dictionary.
void OpBuilder::merge_attributes(Draft& draft) {
  const bool is_strict =
      !draft.generic && (draft.kind == OpKind::kModule || draft.kind == OpKind::kCall);
  const bool has_header = !draft.generic && draft.kind == OpKind::kFunc;
  if (is_strict || has_header) {
    const std::string_view barred =
        is_strict ? info(draft.kind).attributes : "function_type sym_name sym_visibility";
    for (const NamedAttr& entry : draft.dictionary) {
      const std::string_view name = module_.strings[entry.name];
      if (!has_word(barred, name)) continue;
      throw Error(draft.offset, draft.name, " cannot have ", name, " in its dictionary",
                  is_strict ? "; such an attribute goes in <...> before it" : "");
    }
  }
  attributes_.assign(draft.dictionary);
  for (const NamedAttr& entry : draft.spelled) {
    NamedAttr* given = std::ranges::find(attributes_, entry.name, &NamedAttr::name);
    if (given == attributes_.end()) {
      attributes_.push_back(entry);
    } else if (draft.generic) {
      *given = entry;
    }
  }
  if (!draft.spelled.empty()) reader_.sort_by_name(attributes_);
}

void OpBuilder::check_counts(const Draft& draft) const {
  const OpInfo& op = info(draft.kind);
  const auto check = [&](int8_t wanted, uint32_t found, std::string_view noun) {
    if (wanted == kAny || found == static_cast<uint32_t>(wanted)) return;
    throw Error(draft.offset, op.name, " takes ", counted(static_cast<size_t>(wanted), noun),
                ", but this one has ", found);
  };
  check(op.num_operands, draft.operands.size(), "operand");
  check(draft.kind == OpKind::kFunc ? 0 : op.num_results, draft.result_types.size(), "result");
  check(op.num_regions, draft.num_regions, "region");
  check(draft.kind == OpKind::kUnknown ? kAny : 0, draft.successors.size(), "successor");
  if (draft.kind == OpKind::kModule) check(1, draft.blocks.size(), "block");
  if (draft.kind == OpKind::kManualComputation || draft.kind == OpKind::kNamedComputation) {
    check(1, draft.blocks.size(), "block");
  }
}

const Attr* OpBuilder::take(const Draft& draft, std::string_view name, AttrKind kind) {
  return take_from(module_, attributes_, name, kind, draft.offset);
}

const Attr& OpBuilder::take_required(const Draft& draft, std::string_view name, AttrKind kind) {
  if (const Attr* attr = take(draft, name, kind)) return *attr;
  throw Error(draft.offset, draft.name, " needs the attribute ", name, ", ", description_of(kind));
}

const int64_t* OpBuilder::take_shardings(const Draft& draft, std::string_view name,
                                         uint32_t count) {
  const AttrId given = module_.find_id(attributes_, name);
  const bool required = draft.kind == OpKind::kManualComputation;
  if (!given && !required) return nullptr;
  const Attr& list = take_required(draft, name, AttrKind::kShardings);
  if (list.ints.size() != count) {
    throw Error(draft.offset, name, " has ", counted(list.ints.size(), "sharding"), " for ",
                counted(count, name == "in_shardings" ? "argument" : "result"));
  }
  if (count == 0) module_.set(attributes_, name, given);  // No value can hold it.
  return list.ints.data();
}

void OpBuilder::take_computation(const Draft& draft, Recipe& recipe) {
  const IdRange<ValueId> arguments = module_.blocks[draft.blocks[0]].arguments;
  if (const int64_t* shardings = take_shardings(draft, "in_shardings", arguments.size())) {
    for (const ValueId it : arguments) {
      module_.values[it].sharding = {static_cast<uint32_t>(*shardings++)};
    }
  }
  recipe.shardings = take_shardings(draft, "out_shardings", draft.result_types.size());
}

void OpBuilder::take_symbol(const Draft& draft, Recipe& recipe) {
  if (draft.kind == OpKind::kCall) {
    const Attr& callee = take_required(draft, "callee", AttrKind::kSymbol);
    if (!callee.items.empty()) throw Error(draft.offset, "a callee is one symbol, without '::'");
    recipe.symbol = callee.name;
  } else if (draft.kind == OpKind::kFunc || draft.kind == OpKind::kSdyMesh) {
    recipe.symbol =
        module_.strings.intern(take_required(draft, "sym_name", AttrKind::kString).text);
  }
}

void OpBuilder::take_function(Draft& draft) {
  if (draft.generic) {
    const Type& type = module_.types[take_required(draft, "function_type", AttrKind::kType).type];
    if (type.kind != TypeKind::kFunction) {
      throw Error(draft.offset, "function_type must be a function type, not ",
                  shown(type.spelling));
    }
    draft.inputs.types.assign(type.members.first(type.num_inputs));
    draft.outputs.types.assign(type.members.subspan(type.num_inputs));
  }
  take_function_side(draft, draft.inputs, "arg_attrs");
  take_function_side(draft, draft.outputs, "res_attrs");

  if (draft.blocks.empty()) {
    return draft.blocks.push_back(module_.add_block(draft.inputs.types, {}, 0));
  }
  const Block& entry = module_.blocks[draft.blocks[0]];
  if (!entry.first_op) throw Error(draft.offset, "a function's body must not be empty");
  if (entry.arguments.size() != draft.inputs.types.size()) {
    throw Error(draft.offset, "the function's type has ",
                counted(draft.inputs.types.size(), "input"), ", but its entry block has ",
                counted(entry.arguments.size(), "argument"));
  }
  for (uint32_t index = 0; index < entry.arguments.size(); ++index) {
    const Type& type = module_.type_of(entry.arguments[index]);
    const Type& input = module_.types[draft.inputs.types[index]];
    if (&type == &input) continue;
    throw Error(draft.offset, "argument ", index, " of the entry block has the type ",
                shown(type.spelling), ", but the function's type gives it ", shown(input.spelling));
  }
}

// Leaves in the op's attributes the list of dictionaries without the shardings, unless all are
// empty.
void OpBuilder::take_function_side(const Draft& draft, FunctionSide& side, std::string_view name) {
  if (const Attr* list = take(draft, name, AttrKind::kArray)) {
    const TypeList types = side.types;
    if (list->items.size() != types.size()) {
      throw Error(draft.offset, name, " has ", counted(list->items.size(), "item"), " for ",
                  counted(types.size(), name == "arg_attrs" ? "argument" : "result"));
    }
    side.clear();
    for (uint32_t index = 0; index < types.size(); ++index) {
      const Attr& item = module_.attrs[list->items[index]];
      if (item.kind != AttrKind::kDictionary) {
        throw Error(draft.offset, name, " must hold dictionaries");
      }
      NamedAttrList fields(item.fields);
      add_function_entry(module_, side, types[index], fields, draft.offset);
    }
  }
  side.shardings.resize(side.types.size());
  if (std::ranges::count(side.dictionaries, AttrId()) == side.dictionaries.size()) return;
  std::ranges::replace(side.dictionaries, AttrId(), module_.dictionary_attr({}));
  module_.set(attributes_, name, module_.array_attr(side.dictionaries));
}

void OpBuilder::add_implied_attributes(const Draft& draft) {
  const auto set_default = [&](std::string_view name, AttrId value) {
    if (!module_.find_id(attributes_, name)) module_.set(attributes_, name, value);
  };
  if (draft.kind == OpKind::kSdyAllReduce || draft.kind == OpKind::kSdyReduceScatter) {
    set_default("reduction_op", reader_.integer_attr(0, reader_.i32_type()));
  }
  if (draft.kind == OpKind::kInfeed) set_default("infeed_config", module_.string_attr(""));
  if (draft.kind == OpKind::kOutfeed) set_default("outfeed_config", module_.string_attr(""));
  if (draft.generic || (draft.kind != OpKind::kChloScan && draft.name != "mhlo.scan")) return;
  const auto set_segments = [&](std::string_view name, int64_t total) {
    if (total < draft.num_inits) throw Error(draft.offset, "a scan needs a result for each init");
    const int64_t sizes[] = {total - draft.num_inits, draft.num_inits};
    module_.set(attributes_, name, reader_.array_of(sizes, reader_.i32_type()));
  };
  set_segments("operandSegmentSizes", draft.operands.size());
  set_segments("resultSegmentSizes", draft.result_types.size());
}

void OpBuilder::add_applied_signatures(Draft& draft, Recipe& recipe) {
  if (draft.operand_types.empty() || !module_.types[draft.operand_types[0]].is_shaped()) {
    throw Error(draft.offset, "the first input of a reduce must be a tensor");
  }
  const TypeId scalar = reader_.tensor_type({}, module_.types[draft.operand_types[0]].element);
  const TypeId scalars[] = {scalar, scalar};
  recipe.applied = module_.signatures.intern(
      {.kind = draft.applied, .operands = scalars, .results = {&scalar, 1}});
  recipe.applied_return =
      module_.signatures.intern({.kind = OpKind::kReturn, .operands = {&scalar, 1}});
  draft.num_regions = 1;
}

BlockId OpBuilder::add_applied_block(const Recipe& recipe, SiteId site) {
  const BlockId block = module_.add_block(module_.signatures[recipe.applied].operands, {}, 0);
  const IdRange<ValueId> arguments = module_.blocks[block].arguments;
  const ValueId operands[] = {arguments[0], arguments[1]};
  const OpId applied = module_.add_op(recipe.applied, operands, site);
  const ValueId result = module_.result(applied);
  module_.append(block, applied);
  module_.append(block, module_.add_op(recipe.applied_return, {&result, 1}, site));
  return block;
}

}  // namespace sf::text
