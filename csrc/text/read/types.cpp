#include <algorithm>

#include "text/read/reader.h"
#include "text/syntax/floats.h"
#include "text/write/writer.h"

namespace sf::text {
namespace {

constexpr uint32_t kMostIntegerBits = (1U << 24) - 1;

bool is_number_type(const Type& type) {
  return type.kind == TypeKind::kInteger || type.kind == TypeKind::kFloat;
}

bool can_be_element(const Type& type) {
  return is_number_type(type) || type.kind == TypeKind::kIndex || type.kind == TypeKind::kComplex ||
         type.spelling.starts_with('!') || type.spelling.starts_with("vector");
}

}  // namespace

TypeId Reader::type() {
  // A type is nearly always written as it is printed, and then the table of types is its own cache.
  constexpr size_t kMostBytes = 128;
  const std::string_view ahead = in.rest().substr(0, kMostBytes);
  if (ahead.starts_with("tensor<")) {
    const char* end = ahead.data() + ahead.size();
    if (const char* close = find_any<'>'>(ahead.data(), end); close != end) {
      if (const TypeId id = tables_.types.find({.spelling = between(ahead.data(), close + 1)})) {
        in.move_to(close + 1);
        return id;
      }
    }
  }
  if (in.peek() == '!') return at_alias() ? alias().type : dialect_type();
  if (in.peek() != '(') return keyword_type();

  const Nesting::Level level(nesting_, in.offset());
  TypeList members;
  TypeList results;
  function_type(members, results);
  spelling_.clear();
  write_function_type(spelling_, tables_, members, results);
  const uint32_t num_inputs = members.size();
  members.append(results);
  return spelled({.kind = TypeKind::kFunction, .num_inputs = num_inputs, .members = members});
}

void Reader::types(TypeList& into) {
  in.commas([&] {
    heartbeat.tick();
    into.push_back(type());
  });
}

void Reader::result_types(TypeList& into) {
  if (!in.accept('(')) return into.push_back(type());
  if (in.accept(')')) return;
  types(into);
  in.expect(')');
}

void Reader::function_type(TypeList& inputs, TypeList& results) {
  if (in.peek() == '(') {
    result_types(inputs);
    in.expect("->");
    return result_types(results);
  }
  const char* start = in.end_of_last_token();
  const Type* aliased = in.peek() == '!' ? &tables_.types[type()] : nullptr;
  if (aliased == nullptr || aliased->kind != TypeKind::kFunction) {
    in.move_to(start);
    in.fail_expected("a function type, as (tensor<f32>) -> tensor<f32>");
  }
  inputs.append(aliased->members.first(aliased->num_inputs));
  results.append(aliased->members.subspan(aliased->num_inputs));
}

TypeId Reader::keyword_type() {
  const Offset offset = in.offset();
  const std::string_view name = in.peek_word();
  const bool has_body = name == "tensor" || name == "complex" || name == "tuple" ||
                        name == "memref" || name == "vector";
  if (!has_body) {
    const TypeId scalar = name.empty() ? TypeId() : scalar_type(name, offset);
    if (!scalar) in.fail_expected("a type");
    in.advance(name.size());
    return scalar;
  }
  const Nesting::Level level(nesting_, offset);
  in.advance(name.size());
  if (name == "tuple") {
    TypeList members;
    in.list('<', '>', [&] { members.push_back(type()); });
    return members_type(TypeKind::kTuple, name, members);
  }
  in.expect('<');
  const TypeId id = name == "tensor"    ? tensor_body()
                    : name == "complex" ? complex_body()
                    : name == "memref"  ? memref_body()
                                        : vector_body();
  in.expect('>');
  return id;
}

TypeId Reader::scalar_type(std::string_view name, Offset offset) {
  if (const TypeId known = tables_.types.find({.spelling = name})) return known;
  Type type{.spelling = name};
  if (const FloatFormat* format = find_float_format(name)) {
    type.kind = TypeKind::kFloat;
    type.width = format->width();
  } else if (name == "f80" || name == "f128") {
    type.kind = TypeKind::kFloat;
    type.width = name == "f80" ? 80 : 128;
  } else if (name == "index") {
    type.kind = TypeKind::kIndex;
  } else if (name != "none" && name != "token") {
    const std::string_view prefix = name.substr(0, name.find('i') + 1);
    const std::string_view digits = name.substr(prefix.size());
    if (!has_word("i si ui", prefix) || digits.empty() || !std::ranges::all_of(digits, is_digit)) {
      return {};
    }
    for (const char digit : digits) {
      type.width = type.width * 10 + static_cast<uint32_t>(digit - '0');
      if (type.width > kMostIntegerBits) {
        throw Error(offset, "an integer type has at most ", kMostIntegerBits, " bits");
      }
    }
    type.kind = TypeKind::kInteger;
    if (prefix != "i") {
      type.signedness = prefix == "si" ? Signedness::kSigned : Signedness::kUnsigned;
    }
    spelling_.clear();
    spelling_ << prefix << type.width;
    return spelled(type);
  }
  return tables_.types.intern(type);
}

// Reads `2x?x`, or `*x` and then returns false.
bool Reader::shape(IntegerList& into) {
  if (in.accept('*')) {
    in.expect('x');
    return false;
  }
  while (is_digit(in.peek()) || in.peek() == '?') {
    check_count(size_t{into.size()} + 1, limits_.rank, "rank");
    int64_t size = kDynamic;
    if (!in.accept('?')) {
      const char* at = in.position();
      for (size = 0; at != in.end() && is_digit(*at); ++at) {
        if (size > (INT64_MAX - (*at - '0')) / 10) {
          throw Error(in.offset(), "this dimension does not fit in a signed 64-bit integer");
        }
        size = size * 10 + (*at - '0');
      }
      in.move_to(at);
    }
    into.push_back(size);
    in.expect('x');
  }
  return true;
}

TypeId Reader::tensor_body() {
  IntegerList sizes;
  const bool ranked = shape(sizes);
  const Offset element_offset = in.offset();
  const TypeId element = type();
  if (!can_be_element(tables_.types[element])) {
    throw Error(element_offset, "a tensor cannot have elements of type ",
                shown(tables_.types[element].spelling));
  }
  if (ranked) return tensor_type(sizes, element, in.accept(',') ? attribute() : AttrId());
  spelling_.clear();
  spelling_ << "tensor<*x" << tables_.types[element].spelling << '>';
  return spelled({.kind = TypeKind::kUnrankedTensor, .element = element});
}

TypeId Reader::tensor_type(std::span<const int64_t> shape, TypeId element, AttrId encoding) {
  spelling_.clear();
  spelling_ << "tensor<";
  spell_shape(shape);
  spelling_ << tables_.types[element].spelling;
  if (encoding) spell(encoding, /*without_usual_type=*/false);
  spelling_ << '>';
  return spelled(
      {.kind = TypeKind::kTensor, .element = element, .encoding = encoding, .shape = shape});
}

TypeId Reader::memref_body() {
  IntegerList sizes;
  const bool ranked = shape(sizes);
  const TypeId element = type();
  SmallVector<AttrId> layout_and_space;
  while (layout_and_space.size() < 2 && in.accept(',')) layout_and_space.push_back(attribute());

  spelling_.clear();
  spelling_ << (ranked ? "memref<" : "memref<*x");
  spell_shape(sizes);
  spelling_ << tables_.types[element].spelling;
  for (const AttrId id : layout_and_space) {
    const Attr& attr = tables_.attrs[id];
    const bool is_default_space = attr.kind == AttrKind::kInteger && attr.ints[0] == 0;
    if (!is_default_space) spell(id, /*without_usual_type=*/true);
  }
  spelling_ << '>';
  if (!ranked) return spelled({});
  return spelled({.kind = TypeKind::kBuffer, .element = element, .shape = sizes});
}

TypeId Reader::vector_body() {
  std::string sizes;
  while (is_digit(in.peek()) || in.peek() == '[') {
    const bool scalable = in.accept('[');
    const int64_t size = in.integer();
    in.expect(scalable ? "]" : "");
    in.expect('x');
    sizes += scalable ? concat('[', size, "]x") : concat(size, 'x');
  }
  const TypeId element = type();
  spelling_.clear();
  spelling_ << "vector<" << sizes << tables_.types[element].spelling << '>';
  return spelled({});
}

TypeId Reader::complex_body() {
  const Offset offset = in.offset();
  const TypeId element = type();
  if (!is_number_type(tables_.types[element])) {
    throw Error(offset, "the parts of a complex number are floats or integers, not ",
                shown(tables_.types[element].spelling));
  }
  spelling_.clear();
  spelling_ << "complex<" << tables_.types[element].spelling << '>';
  return spelled({.kind = TypeKind::kComplex, .element = element});
}

TypeId Reader::members_type(TypeKind kind, std::string_view name, std::span<const TypeId> members) {
  spelling_.clear();
  write_types(spelling_ << name << '<', tables_, members);
  spelling_ << '>';
  return spelled({.kind = kind, .members = members});
}

TypeId Reader::dialect_type() {
  const Nesting::Level level(nesting_, in.offset());
  const DialectName name = dialect_name();
  if (name.whole == "quant.uniform" && in.touches('<')) {
    if (const TypeId quantized = quantized_body()) return quantized;
  }
  if (!is_closed_dialect(name.dialect)) {
    const std::string spelling = opaque_spelling('!', name);
    return tables_.types.intern({.spelling = spelling});
  }

  const bool wrapped = !name.has_mnemonic() && in.accept('<');
  const std::string whole =
      wrapped ? concat(name.dialect, '.', in.word("the name of a type")) : std::string(name.whole);
  TypeId id;
  if (whole == "stablehlo.token") {
    id = tables_.types.intern({.spelling = "!stablehlo.token", .kind = TypeKind::kToken});
  } else if (whole == "stablehlo.future") {
    TypeList members;
    in.expect('<');
    types(members);
    in.expect('>');
    id = members_type(TypeKind::kFuture, "!stablehlo.future", members);
  } else {
    throw Error(name.offset, "the ", name.dialect, " dialect has no type ", shown("!" + whole));
  }
  if (wrapped) in.expect('>');
  return id;
}

TypeId Reader::spelled(Type type) {
  // Each level of a nested type has its own copy of the text inside it.
  count_expansion(spelling_.size(), in.offset());
  type.spelling = spelling_.view();
  return tables_.types.intern(type);
}

void Reader::spell_shape(std::span<const int64_t> shape) {
  for (const int64_t size : shape) (size == kDynamic ? spelling_ << '?' : spelling_ << size) << 'x';
}

void Reader::spell(AttrId attribute, bool without_usual_type) {
  Writer writer(tables_, spelling_ << ", ", nesting_);
  without_usual_type ? writer.array_item(attribute) : writer.attribute(attribute);
}

}  // namespace sf::text
