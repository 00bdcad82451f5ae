// `!quant.uniform<i8<-127:127>:f32:0, {0.5:3,0.25}>`. The verifier checks the values.
#include <bit>

#include "text/read/reader.h"
#include "text/syntax/floats.h"

namespace sf::text {

TypeId Reader::quantized_body() {
  constexpr uint32_t kMostBits = 32;
  const char* start = in.position();
  const auto keep_as_text = [&] {
    in.move_to(start);
    return TypeId();
  };
  in.expect('<');

  // `u8` is an i8 that holds unsigned values.
  const Offset storage_offset = in.offset();
  const std::string_view written = in.word("a storage type");
  const bool is_short = written.size() > 1 && written[0] == 'u' && is_digit(written[1]);
  const TypeId storage =
      scalar_type(is_short ? concat('i', written.substr(1)) : std::string(written), storage_offset);
  const bool is_float = has_word("f4E2M1FN f8E4M3FN f8E5M2", written);
  const bool is_integer = storage && tables_.types[storage].kind == TypeKind::kInteger;
  const uint32_t width = is_integer || is_float ? tables_.types[storage].width : 0;
  if (width == 0 || width > kMostBits) {
    throw Error(storage_offset, "a quantized type is stored in an integer of 1 to ", kMostBits,
                " bits, not in ", shown(written));
  }
  const bool is_signed = written[0] != 'u';
  const int64_t least = is_signed ? -(int64_t{1} << (width - 1)) : 0;
  const int64_t most = least + (int64_t{1} << width) - 1;
  Quantization quantization{.storage_min = least, .storage_max = most};
  if (in.accept('<')) {
    quantization.storage_min = in.integer();
    in.expect(':');
    quantization.storage_max = in.integer();
    in.expect('>');
  }

  in.expect(':');
  const Offset expressed_offset = in.offset();
  quantization.expressed = type();
  const Type& expressed = tables_.types[quantization.expressed];
  if (expressed.kind != TypeKind::kFloat) {
    throw Error(expressed_offset, "a quantized type expresses floats, not ",
                shown(expressed.spelling));
  }
  const bool per_axis = in.accept(':');
  if (per_axis) {
    if (in.peek() == '{') return keep_as_text();
    const Offset offset = in.offset();
    const int64_t dimension = in.integer();
    if (dimension < 0 || dimension > INT32_MAX) {
      throw Error(offset, "the quantized dimension ", dimension, " is out of range");
    }
    quantization.dimension = static_cast<int32_t>(dimension);
  }

  SmallVector<double> scales;
  IntegerList zero_points;
  in.expect(per_axis ? ",{" : ",");
  do {
    heartbeat.tick();
    scales.push_back(float_value());
    zero_points.push_back(in.accept(':') ? in.integer() : 0);
  } while (per_axis && in.accept(','));
  in.expect(per_axis ? "}>" : ">");
  if (is_float) return keep_as_text();
  quantization.scales = scales;
  quantization.zero_points = zero_points;

  spelling_.clear();
  spelling_ << "!quant.uniform<";
  is_short ? spelling_ << 'u' << width : spelling_ << tables_.types[storage].spelling;
  if (quantization.storage_min != least || quantization.storage_max != most) {
    spelling_ << '<' << quantization.storage_min << ':' << quantization.storage_max << '>';
  }
  spelling_ << ':' << expressed.spelling;
  if (per_axis) spelling_ << ':' << quantization.dimension;
  spelling_ << (per_axis ? ", {" : ", ");
  for (uint32_t i = 0; i < scales.size(); ++i) {
    spelling_ << (i == 0 ? "" : ",") << spell_float(std::bit_cast<uint64_t>(scales[i]), kFloat64);
    if (zero_points[i] != 0) spelling_ << ':' << zero_points[i];
  }
  spelling_ << (per_axis ? "}>" : ">");
  return spelled({.kind = TypeKind::kQuantized,
                  .signedness = is_signed ? Signedness::kSigned : Signedness::kUnsigned,
                  .width = width,
                  .element = storage,
                  .quantization = &quantization});
}

}  // namespace sf::text
