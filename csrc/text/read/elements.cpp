// Numbers, `array<...>` and `dense<...>`.
#include <algorithm>
#include <bit>

#include "text/read/reader.h"
#include "text/syntax/floats.h"
#include "text/syntax/hex.h"

namespace sf::text {
namespace {

uint32_t bits_of(const Type& scalar) { return scalar.kind == TypeKind::kIndex ? 64 : scalar.width; }
size_t bytes_of(const Type& scalar) { return (bits_of(scalar) + 7) / 8; }
uint64_t low_bits(uint32_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

const Type& scalar_of(const Tables& tables, const Type& element) {
  return element.kind == TypeKind::kComplex ? tables.types[element.element] : element;
}
size_t bytes_of_element(const Tables& tables, const Type& element) {
  return bytes_of(scalar_of(tables, element)) * (element.kind == TypeKind::kComplex ? 2 : 1);
}
bool is_number(const Type& type) {
  return type.kind == TypeKind::kInteger || type.kind == TypeKind::kFloat ||
         type.kind == TypeKind::kIndex;
}

// UINT64_MAX if it is more than any text can hold.
uint64_t count_of(const Type& shaped) {
  if (std::ranges::find(shaped.shape, 0) != shaped.shape.end()) return 0;
  uint64_t count = 1;
  for (const int64_t size : shaped.shape) {
    if (static_cast<uint64_t>(size) > UINT32_MAX / count) return UINT64_MAX;
    count *= static_cast<uint64_t>(size);
  }
  return count;
}

[[noreturn]] void fail_number(const Number& number, std::string_view cause, const Type& type) {
  throw Error(number.offset, shown(concat(number.negative ? "-" : "", number.digits)), cause,
              type.spelling);
}

uint64_t float_bits(const Number& number, const Type& type) {
  const FloatFormat& format = *find_float_format(type.spelling);
  if (number.negative && !format.is_signed) fail_number(number, " is out of range for ", type);
  if (number.is_float) {
    const double value = decimal_to_double(number.digits);
    return round_to_format(number.negative ? -value : value, format);
  }
  if (!number.is_hexadecimal) fail_number(number, " needs a decimal point to be an ", type);
  if (number.negative || number.overflows || number.magnitude > low_bits(type.width)) {
    fail_number(number, " is not a bit pattern of ", type);
  }
  return number.magnitude;
}

// A signless integer may be written as either signed or unsigned.
uint64_t integer_bits(const Number& number, const Type& type) {
  if (number.is_float) fail_number(number, " is not an integer, as it must be for ", type);
  const uint32_t width = std::min(bits_of(type), 64U);
  const bool is_unsigned = type.signedness == Signedness::kUnsigned;
  const bool is_signed = type.signedness == Signedness::kSigned || type.kind == TypeKind::kIndex;
  const uint64_t most_signed = low_bits(width) / 2;
  const bool fits = number.negative
                        ? !is_unsigned && width != 0 && number.magnitude - 1 <= most_signed
                        : number.magnitude <= (is_signed ? most_signed : low_bits(width));
  if (number.overflows || !fits) fail_number(number, " is out of range for ", type);

  const uint64_t bits =
      (number.negative ? 0 - number.magnitude : number.magnitude) & low_bits(width);
  const bool extends_sign = bits > most_signed && !is_unsigned && type.spelling != "i1";
  return extends_sign ? bits | ~low_bits(width) : bits;
}

}  // namespace

int64_t Reader::number_bits(const Number& number, const Type& type) {
  return static_cast<int64_t>(type.kind == TypeKind::kFloat ? float_bits(number, type)
                                                            : integer_bits(number, type));
}

int64_t Reader::scalar_bits(const Type& type) {
  heartbeat.tick();
  if (type.width == 1 && !in.at_number()) return in.one_of("false true");
  return number_bits(in.number(), type);
}

double Reader::float_value() { return std::bit_cast<double>(scalar_bits(tables_.types[f64_])); }

AttrId Reader::dense_array() {
  in.expect('<');
  const Offset offset = in.offset();
  const TypeId id = type();
  const Type& type = tables_.types[id];
  const bool has_whole_bytes = type.width % 8 == 0 && type.width != 0 && type.width <= 64;
  if (!is_number(type) || (type.width != 1 && !has_whole_bytes)) {
    throw Error(offset, "an array holds i1, or integers or floats of 1 to 8 whole bytes, not ",
                shown(type.spelling));
  }
  IntegerList values;
  if (in.accept(':')) {
    in.commas(
        [&] { values.push_back(type.width == 1 ? in.one_of("false true") : scalar_bits(type)); });
  }
  in.expect('>');
  return array_of(values, id);
}

TypeId Reader::elements_type() {
  in.expect(':');
  const Offset offset = in.offset();
  const TypeId id = type();
  const Type& shaped = tables_.types[id];
  if (!shaped.is_shaped() && !shaped.spelling.starts_with("vector")) {
    throw Error(offset, "elements need a tensor type, not ", shown(shaped.spelling));
  }
  return id;
}

AttrId Reader::dense_elements() {
  // The elements cannot be read without the type, which follows them.
  in.expect('<');
  const Offset offset = in.offset();
  const char* literal = in.position();
  bool has_strings = false;
  for (in.move_to(find_any<'>', '"', '/'>(literal, in.end())); in.peek() != '>';) {
    if (in.at_end() || in.peek() == '/') in.expect('>');
    if (in.peek() == '"') {
      in.string();
      has_strings = true;
    }
    in.move_to(find_any<'>', '"', '/'>(in.position(), in.end()));
  }
  const char* close = in.position();
  in.advance(1);
  const TypeId id = elements_type();
  const char* end = in.end_of_last_token();

  const Type& shaped = tables_.types[id];
  if (shaped.is_shaped() && !shaped.has_static_shape()) {
    throw Error(offset, "dense elements need a static shape, not ", shown(shaped.spelling));
  }
  const Type* scalar =
      shaped.element ? &scalar_of(tables_, tables_.types[shaped.element]) : nullptr;
  if (scalar != nullptr && !is_number(*scalar) && !has_strings && literal != close) {
    throw Error(offset, "the elements of ", shown(shaped.spelling), " must be written as strings");
  }
  if (scalar == nullptr || !is_number(*scalar) || bits_of(*scalar) - 1 >= 64) {
    return other_attribute(concat("dense<", between(literal, close), '>'), id);
  }

  const Type& element_type = tables_.types[shaped.element];
  ByteList bytes;
  in.move_to(literal);
  if (in.peek() == '"') {
    hexadecimal_elements(shaped, bytes);
  } else if (in.peek() == '[') {
    nested_elements(shaped, bytes);
  } else if (literal != close || count_of(shaped) != 0) {
    element(element_type, bytes);
  }
  in.expect('>');
  in.move_to(end);
  return dense_attr(id, {bytes.data(), bytes.size()});
}

AttrId Reader::dense_attr(TypeId type, std::string_view bytes) {
  // If moving them by one element changes nothing, they are those of a splat.
  const size_t size = bytes_of_element(tables_, tables_.types[tables_.types[type].element]);
  if (bytes.size() > size && bytes.starts_with(bytes.substr(size))) bytes = bytes.substr(0, size);
  return tables_.attrs.intern({.kind = AttrKind::kDenseElements, .type = type, .text = bytes});
}

void Reader::hexadecimal_elements(const Type& shaped, ByteList& bytes) {
  const Offset offset = in.offset();
  const std::string_view text = in.string();
  heartbeat.tick(static_cast<uint32_t>(text.size() / 64));
  if (!text.starts_with("0x") || !decode_hex(text.substr(2), bytes.extend(text.size() / 2 - 1))) {
    throw Error(offset, "elements in a string are \"0x\" and then two hexadecimal digits a byte");
  }
  const Type& element = tables_.types[shaped.element];
  const size_t size = bytes_of_element(tables_, element);
  if (bytes.size() != size &&
      (bytes.size() % size != 0 || bytes.size() / size != count_of(shaped))) {
    throw Error(offset, "these ", bytes.size(), " bytes are neither one element of ",
                shown(shaped.spelling), " nor all of them; each takes ", size);
  }
  const Type& scalar = scalar_of(tables_, element);
  if (const uint32_t top_bits = bits_of(scalar) % 8) {
    for (size_t at = bytes_of(scalar) - 1; at < bytes.size(); at += bytes_of(scalar)) {
      bytes[at] = static_cast<char>(static_cast<uint8_t>(bytes[at]) & low_bits(top_bits));
    }
  }
}

void Reader::nested_elements(const Type& shaped, ByteList& bytes) {
  const auto fail = [&](std::string_view found) {
    throw Error(in.offset(), "these lists do not have the shape of ", shown(shaped.spelling), ": ",
                found);
  };
  IntegerList lengths;  // Of the lists that are open.
  while (true) {
    while (in.accept('[')) {
      if (lengths.size() == shaped.rank()) fail("they are nested too deeply");
      lengths.push_back(0);
    }
    if (lengths.size() != shaped.rank()) fail("they are not nested deeply enough");
    if (lengths.back() != 0 || in.peek() != ']') {
      element(tables_.types[shaped.element], bytes);
      ++lengths.back();
    }
    while (!in.accept(',')) {
      if (in.peek() != ']') in.fail_expected("',' or ']'");
      const int64_t length = lengths.pop_back();
      if (length != shaped.shape[lengths.size()]) fail(concat("this one has length ", length));
      in.advance(1);
      if (lengths.empty()) return;
      ++lengths.back();
    }
  }
}

void Reader::element(const Type& type, ByteList& bytes) {
  const Type& scalar = scalar_of(tables_, type);
  const auto part = [&] {
    const uint64_t bits = static_cast<uint64_t>(scalar_bits(scalar)) & low_bits(bits_of(scalar));
    std::memcpy(bytes.extend(bytes_of(scalar)), &bits, bytes_of(scalar));
  };
  if (type.kind != TypeKind::kComplex) return part();
  in.expect('(');
  part();
  in.expect(',');
  part();
  in.expect(')');
}

}  // namespace sf::text
