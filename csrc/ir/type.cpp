#include "ir/type.h"

namespace sf {

uint32_t hash_of(const Type& type) { return hash_of(type.spelling); }

bool same(const Type& a, const Type& b) { return a.spelling == b.spelling; }

Type kept(const Type& type, Arena& arena) {
  Type copy = type;
  copy.spelling = arena.keep(type.spelling);
  copy.shape = arena.keep(type.shape);
  copy.members = arena.keep(type.members);
  if (type.quantization != nullptr) {
    Quantization quantization = *type.quantization;
    quantization.scales = arena.keep(quantization.scales);
    quantization.zero_points = arena.keep(quantization.zero_points);
    copy.quantization = arena.keep(std::span<const Quantization>(&quantization, 1)).data();
  }
  return copy;
}

}  // namespace sf
