// All the interned records of a module, with look-ups and builders for attributes.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/attribute.h"
#include "ir/signature.h"
#include "ir/type.h"
#include "sharding/tables.h"

namespace sf {

using NamedAttrList = SmallVector<NamedAttr>;

struct Tables : ShardingTables {
  Interner<TypeId, Type> types;
  Interner<AttrId, Attr> attrs;
  Interner<SignatureId, Signature> signatures;

  // Look-ups by name. A missing entry gives no id, a null pointer, the fallback or an empty value.
  AttrId find_id(NamedAttrs entries, std::string_view name) const;
  const Attr* find(NamedAttrs entries, std::string_view name) const;
  int64_t find_integer(NamedAttrs entries, std::string_view name, int64_t fallback = 0) const;
  std::span<const int64_t> find_ints(NamedAttrs entries, std::string_view name) const;
  std::string_view find_text(NamedAttrs entries, std::string_view name) const;
  NamedAttrs find_fields(NamedAttrs entries, std::string_view name) const;

  // Element `index` of a kDenseElements of integers of at most 64 bits, be it a splat or not.
  int64_t dense_integer(const Attr& dense, size_t index) const;

  TypeId integer_type(uint32_t width);
  TypeId tensor_type(std::span<const int64_t> shape, TypeId element);
  AttrId integer_attr(int64_t value, uint32_t width = 64);
  AttrId string_attr(std::string_view text);
  AttrId array_attr(std::span<const AttrId> items);
  AttrId dictionary_attr(NamedAttrs sorted_fields);

  // Sets `name` in a sorted list, or removes it if `value` names nothing.
  void set(NamedAttrList& entries, std::string_view name, AttrId value);
  SignatureId with_attribute(SignatureId signature, std::string_view name, AttrId value);
};

}  // namespace sf
