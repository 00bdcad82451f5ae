#include "ir/attribute.h"

namespace sf {

uint32_t hash_of(const Attr& attr) {
  Hasher hasher;
  hasher.add(attr.type.index, (attr.name.index << 8) | static_cast<uint32_t>(attr.kind));
  return hasher.add(attr.text).add(attr.ints).add(attr.items).add(attr.fields).finish();
}

bool same(const Attr& a, const Attr& b) {
  return a.kind == b.kind && a.type == b.type && a.name == b.name && a.text == b.text &&
         same(a.ints, b.ints) && same(a.items, b.items) && same(a.fields, b.fields);
}

Attr kept(const Attr& attr, Arena& arena) {
  return {attr.kind,
          attr.type,
          attr.name,
          arena.keep(attr.text),
          arena.keep(attr.ints),
          arena.keep(attr.items),
          arena.keep(attr.fields)};
}

}  // namespace sf
