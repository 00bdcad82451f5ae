#include "ir/tables.h"

#include <algorithm>
#include <string>

#include "support/error.h"

namespace sf {

AttrId Tables::find_id(NamedAttrs entries, std::string_view name) const {
  for (const NamedAttr& entry : entries) {
    if (strings[entry.name] == name) return entry.value;
  }
  return {};
}

const Attr* Tables::find(NamedAttrs entries, std::string_view name) const {
  const AttrId id = find_id(entries, name);
  return id ? &attrs[id] : nullptr;
}

int64_t Tables::find_integer(NamedAttrs entries, std::string_view name, int64_t fallback) const {
  const Attr* attr = find(entries, name);
  return attr != nullptr && attr->kind == AttrKind::kInteger ? attr->ints[0] : fallback;
}

std::span<const int64_t> Tables::find_ints(NamedAttrs entries, std::string_view name) const {
  const Attr* attr = find(entries, name);
  return attr != nullptr ? attr->ints : std::span<const int64_t>();
}

std::string_view Tables::find_text(NamedAttrs entries, std::string_view name) const {
  const Attr* attr = find(entries, name);
  return attr != nullptr ? attr->text : std::string_view();
}

NamedAttrs Tables::find_fields(NamedAttrs entries, std::string_view name) const {
  const Attr* attr = find(entries, name);
  return attr != nullptr ? attr->fields : NamedAttrs();
}

int64_t Tables::dense_integer(const Attr& dense, size_t index) const {
  const Type& element = types[types[dense.type].element];
  const uint32_t width = element.kind == TypeKind::kIndex ? 64 : std::clamp(element.width, 1U, 64U);
  const size_t bytes = (width + 7) / 8;
  const size_t start = dense.text.size() == bytes ? 0 : index * bytes;
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes; ++i) {
    bits |= uint64_t{static_cast<unsigned char>(dense.text[start + i])} << (8 * i);
  }
  if (width == 1 || element.signedness == Signedness::kUnsigned) return static_cast<int64_t>(bits);
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

TypeId Tables::integer_type(uint32_t width) {
  const std::string spelling = concat('i', width);
  return types.intern({.spelling = spelling, .kind = TypeKind::kInteger, .width = width});
}

TypeId Tables::tensor_type(std::span<const int64_t> shape, TypeId element) {
  std::string spelling = "tensor<";
  for (const int64_t size : shape) spelling += size == kDynamic ? "?x" : concat(size, 'x');
  spelling += concat(types[element].spelling, '>');
  return types.intern(
      {.spelling = spelling, .kind = TypeKind::kTensor, .element = element, .shape = shape});
}

AttrId Tables::integer_attr(int64_t value, uint32_t width) {
  return attrs.intern(
      {.kind = AttrKind::kInteger, .type = integer_type(width), .ints = std::span(&value, 1)});
}

AttrId Tables::string_attr(std::string_view text) {
  return attrs.intern({.kind = AttrKind::kString, .text = text});
}

AttrId Tables::array_attr(std::span<const AttrId> items) {
  return attrs.intern({.kind = AttrKind::kArray, .items = items});
}

AttrId Tables::dictionary_attr(NamedAttrs sorted_fields) {
  return attrs.intern({.kind = AttrKind::kDictionary, .fields = sorted_fields});
}

void Tables::set(NamedAttrList& entries, std::string_view name, AttrId value) {
  const auto name_of = [&](const NamedAttr& entry) { return strings[entry.name]; };
  NamedAttr* at = std::ranges::lower_bound(entries, name, {}, name_of);
  const bool present = at != entries.end() && name_of(*at) == name;
  if (present && value) {
    at->value = value;
  } else if (present) {
    std::rotate(at, at + 1, entries.end());
    entries.pop_back();
  } else if (value) {
    const auto position = at - entries.begin();
    entries.push_back({strings.intern(name), value});
    std::rotate(entries.begin() + position, entries.end() - 1, entries.end());
  }
}

SignatureId Tables::with_attribute(SignatureId signature, std::string_view name, AttrId value) {
  Signature changed = signatures[signature];
  if (find_id(changed.attributes, name) == value) return signature;
  NamedAttrList attributes(changed.attributes);
  set(attributes, name, value);
  changed.attributes = attributes;
  return signatures.intern(changed);
}

}  // namespace sf
