// The builtin attributes, but for arrays and tensors of numbers.
#include <algorithm>

#include "text/read/reader.h"

namespace sf::text {

AttrId Reader::attribute() {
  heartbeat.tick();
  switch (in.peek()) {
    case '"':
      return string_attribute();
    case '@':
      return symbol_attribute();
    case '#': {
      if (in.rest().starts_with("#sdy.sharding<")) {  // Most arguments and results have one.
        return cached(sharding_attributes_, [&] { return dialect_attribute(); });
      }
      if (!at_alias()) return dialect_attribute();
      const Alias found = alias();
      return found.attribute ? found.attribute : location_attribute(found.location);
    }
    case '[': {
      const Nesting::Level level(nesting_, in.offset());
      SmallVector<AttrId> items;
      in.list('[', ']', [&] { items.push_back(attribute()); });
      return tables_.array_attr(items);
    }
    case '{': {
      const Nesting::Level level(nesting_, in.offset());
      NamedAttrList fields;
      dictionary(fields);
      return tables_.dictionary_attr(fields);
    }
    case '(':
    case '!':
      return tables_.attrs.intern({.kind = AttrKind::kType, .type = type()});
    default:
      return in.at_number() ? number_attribute() : keyword_attribute();
  }
}

AttrId Reader::keyword_attribute() {
  const std::string_view keyword = in.peek_word();
  if (!has_word("dense array true false unit dense_resource loc sparse affine_map affine_set "
                "strided distinct",
                keyword)) {
    const bool is_type = has_word("tensor complex tuple memref vector", keyword) ||
                         (!keyword.empty() && scalar_type(keyword, in.offset()));
    if (!is_type) in.fail_expected("an attribute");
    return tables_.attrs.intern({.kind = AttrKind::kType, .type = type()});
  }
  const Nesting::Level level(nesting_);
  in.advance(keyword.size());
  if (keyword == "dense") return dense_elements();
  if (keyword == "array") return dense_array();
  if (keyword == "true" || keyword == "false") return integer_attr(keyword == "true" ? 1 : 0, i1_);
  if (keyword == "unit") return tables_.attrs.intern({});
  if (keyword == "dense_resource") {
    in.expect('<');
    const StringId name = tables_.strings.intern(in.word_or_string("the name of a resource"));
    in.expect('>');
    return tables_.attrs.intern(
        {.kind = AttrKind::kResource, .type = elements_type(), .name = name});
  }
  if (keyword == "loc") {
    in.expect('(');
    const LocId id = location();
    in.expect(')');
    return location_attribute(id);
  }

  // No op that we know looks inside the rest.
  std::string text(keyword);
  if (keyword == "distinct") text += in.bracketed_text(limits_.nesting_depth);
  text += in.bracketed_text(limits_.nesting_depth, /*has_comparisons=*/keyword == "affine_set");
  return other_attribute(text, keyword == "sparse" ? elements_type() : TypeId());
}

AttrId Reader::number_attribute() {
  const Number number = in.number();
  TypeId id = number.is_float ? f64_ : i64_;
  if (in.accept(':')) id = type();
  const Type& type = tables_.types[id];
  const bool is_float = type.kind == TypeKind::kFloat;
  if (!is_float && type.kind != TypeKind::kInteger && type.kind != TypeKind::kIndex) {
    throw Error(number.offset, "a number cannot have the type ", shown(type.spelling));
  }
  const bool fits_a_word = !is_float && !number.overflows && number.magnitude <= INT64_MAX;
  if (type.width > 64 && !fits_a_word) {
    return other_attribute(concat(number.negative ? "-" : "", number.digits), id);
  }
  const int64_t bits = number_bits(number, type);
  return tables_.attrs.intern({.kind = is_float ? AttrKind::kFloat : AttrKind::kInteger,
                               .type = id,
                               .ints = std::span(&bits, 1)});
}

AttrId Reader::string_attribute() {
  const std::string_view text = in.string();
  heartbeat.tick(static_cast<uint32_t>(text.size() / 64));
  TypeId id;
  if (in.accept(':')) {
    const Nesting::Level level(nesting_);
    id = type();
    if (tables_.types[id].spelling == "none") id = {};
  }
  return tables_.attrs.intern({.kind = AttrKind::kString, .type = id, .text = text});
}

AttrId Reader::symbol_attribute() {
  const StringId root = tables_.strings.intern(in.symbol());
  SmallVector<AttrId> nested;
  while (in.peek() == ':' && in.accept("::")) {
    const StringId name = tables_.strings.intern(in.symbol());
    nested.push_back(tables_.attrs.intern({.kind = AttrKind::kSymbol, .name = name}));
  }
  return tables_.attrs.intern({.kind = AttrKind::kSymbol, .name = root, .items = nested});
}

AttrId Reader::other_attribute(std::string_view text, TypeId type) {
  const std::string whole = type ? concat(text, " : ", tables_.types[type].spelling) : "";
  count_expansion(whole.size(), in.offset());
  return tables_.attrs.intern(
      {.kind = AttrKind::kOther, .type = type, .text = type ? whole : text});
}

void Reader::dictionary(NamedAttrList& into, char open, char close) {
  const Offset offset = in.offset();
  into.clear();
  in.list(open, close, [&] {
    const Offset name_offset = in.offset();
    const std::string_view name = in.word_or_string("the name of an attribute");
    if (name.empty()) throw Error(name_offset, "an attribute's name must not be empty");
    const StringId id = tables_.strings.intern(name);
    into.push_back({id, in.accept('=') ? attribute() : tables_.attrs.intern({})});
  });
  sort_by_name(into);
  const NamedAttr* twice = std::ranges::adjacent_find(into, {}, &NamedAttr::name);
  if (twice != into.end()) {
    throw Error(offset, "this dictionary has the key ", shown(tables_.strings[twice->name]),
                " twice");
  }
}

void Reader::sort_by_name(NamedAttrList& entries) const {
  const auto name_of = [&](NamedAttr entry) { return tables_.strings[entry.name]; };
  if (!std::ranges::is_sorted(entries, {}, name_of)) std::ranges::sort(entries, {}, name_of);
}

void Reader::integers(IntegerList& into) {
  in.list('[', ']', [&] {
    heartbeat.tick();
    into.push_back(in.integer());
  });
}

AttrId Reader::integer_attr(int64_t value, TypeId type) {
  return tables_.attrs.intern({.kind = AttrKind::kInteger, .type = type, .ints = {&value, 1}});
}

AttrId Reader::array_of(std::span<const int64_t> values, TypeId type) {
  return tables_.attrs.intern({.kind = AttrKind::kDenseArray, .type = type, .ints = values});
}

}  // namespace sf::text
