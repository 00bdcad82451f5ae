// The builtin attributes.
#include <algorithm>

#include "text/syntax/floats.h"
#include "text/syntax/hex.h"
#include "text/syntax/scan.h"
#include "text/write/writer.h"

namespace sf::text {
namespace {

bool needs_escape(char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }

bool any_needs_escape(uint64_t word) {
  return (bytes_below(word, ' ') | (bytes_below(word, 0x7f) ^ in_each_byte(0x80)) |
          bytes_below(word ^ in_each_byte('"'), 1) | bytes_below(word ^ in_each_byte('\\'), 1)) !=
         0;
}

size_t bytes_of_scalar(const Type& type) {
  return type.kind == TypeKind::kIndex ? 8 : (type.width + 7) / 8;
}

}  // namespace

void write_string(Output& out, std::string_view text) {
  out << '"';
  const char* at = text.data();
  const char* end = at + text.size();
  while (at != end) {
    const char* run = at;
    while (end - at >= 8 && !any_needs_escape(load_word(at))) at += 8;
    while (at != end && !needs_escape(*at)) ++at;
    out << between(run, at);
    for (; at != end && needs_escape(*at); ++at) {
      out << '\\';
      if (*at == '\\') {
        out << '\\';
      } else {
        encode_hex({at, 1}, out.open(2));
      }
    }
  }
  out << '"';
}

void write_name(Output& out, std::string_view name) {
  if (!name.empty() && is_letter(name[0]) &&
      std::ranges::all_of(name, [](char c) { return is_in_word(c); })) {
    out << name;
  } else {
    write_string(out, name);
  }
}

void write_symbol(Output& out, std::string_view name) { write_name(out << '@', name); }

void write_integers(Output& out, std::span<const int64_t> integers) {
  out << '[';
  out.commas(integers, [&](int64_t integer) { out << integer; });
  out << ']';
}

void write_types(Output& out, const Tables& tables, std::span<const TypeId> types) {
  out.commas(types, [&](TypeId type) { out << tables.types[type].spelling; });
}

void write_result_types(Output& out, const Tables& tables, std::span<const TypeId> types) {
  const bool bare = types.size() == 1 && tables.types[types[0]].kind != TypeKind::kFunction;
  if (!bare) out << '(';
  write_types(out, tables, types);
  if (!bare) out << ')';
}

void write_function_type(Output& out, const Tables& tables, std::span<const TypeId> inputs,
                         std::span<const TypeId> results) {
  write_types(out << '(', tables, inputs);
  write_result_types(out << ") -> ", tables, results);
}

void Writer::attribute(AttrId id) {
  const Nesting::Level level(nesting_);
  const Attr& attr = tables_.attrs[id];
  switch (attr.kind) {
    case AttrKind::kUnit:
      out_ << "unit";
      return;
    case AttrKind::kInteger:
    case AttrKind::kFloat:
      if (tables_.types[attr.type].spelling == "i1") {
        out_ << (attr.ints[0] != 0 ? "true" : "false");
        return;
      }
      number(attr.ints[0], tables_.types[attr.type]);
      break;
    case AttrKind::kString:
      write_string(out_, attr.text);
      break;
    case AttrKind::kSymbol:
      write_symbol(out_, tables_.strings[attr.name]);
      for (const AttrId nested : attr.items) {
        write_symbol(out_ << "::", tables_.strings[tables_.attrs[nested].name]);
      }
      return;
    case AttrKind::kType:
      out_ << tables_.types[attr.type].spelling;
      return;
    case AttrKind::kArray:
      out_ << '[';
      out_.commas(attr.items, [&](AttrId item) { array_item(item); });
      out_ << ']';
      return;
    case AttrKind::kDictionary:
      out_ << '{';
      out_.commas(attr.fields, [&](NamedAttr it) { entry(tables_.strings[it.name], it.value); });
      out_ << '}';
      return;
    case AttrKind::kDenseArray: {
      const Type& type = tables_.types[attr.type];
      out_ << "array<" << type.spelling << (attr.ints.empty() ? "" : ": ");
      out_.commas(attr.ints, [&](const int64_t& bits) {
        element(reinterpret_cast<const char*>(&bits), type);
      });
      out_ << '>';
      return;
    }
    case AttrKind::kDenseElements:
      out_ << "dense<";
      elements(attr);
      out_ << '>';
      break;
    case AttrKind::kResource:
      resources_[attr.name] = true;
      write_name(out_ << "dense_resource<", tables_.strings[attr.name]);
      out_ << '>';
      break;
    case AttrKind::kEnum:
    case AttrKind::kStruct:
    case AttrKind::kMesh:
    case AttrKind::kSharding:
    case AttrKind::kShardings:
    case AttrKind::kRule:
    case AttrKind::kAxes:
      dialect_attribute(attr);
      return;
    case AttrKind::kOther:
      out_ << attr.text;
      return;
  }
  if (attr.type) out_ << " : " << tables_.types[attr.type].spelling;
}

void Writer::array_item(AttrId id) {
  const Attr& attr = tables_.attrs[id];
  if (attr.kind != AttrKind::kInteger && attr.kind != AttrKind::kFloat) return attribute(id);
  const Type& type = tables_.types[attr.type];
  if (type.spelling != "i64" && type.spelling != "f64") return attribute(id);
  const uint32_t start = out_.size();
  number(attr.ints[0], type);
  if (out_.view().substr(start).starts_with("0x")) out_ << " : f64";
}

void Writer::entry(std::string_view name, AttrId value) {
  write_name(out_, name);
  if (tables_.attrs[value].kind == AttrKind::kUnit) return;
  out_ << " = ";
  attribute(value);
}

void Writer::number(int64_t bits, const Type& type) {
  if (type.kind == TypeKind::kFloat) {
    out_ << spell_float(static_cast<uint64_t>(bits), *find_float_format(type.spelling));
  } else if (type.signedness == Signedness::kUnsigned) {
    out_ << static_cast<uint64_t>(bits);
  } else {
    out_ << bits;
  }
}

void Writer::element(const char* bytes, const Type& type) {
  if (type.kind == TypeKind::kComplex) {
    const Type& part = tables_.types[type.element];
    out_ << '(';
    element(bytes, part);
    out_ << ',';
    element(bytes + bytes_of_scalar(part), part);
    out_ << ')';
    return;
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, std::min(bytes_of_scalar(type), sizeof bits));
  if (type.width == 1) {
    out_ << (bits != 0 ? "true" : "false");
    return;
  }
  const bool extends_sign = type.kind == TypeKind::kInteger && type.width != 0 && type.width < 64 &&
                            type.signedness != Signedness::kUnsigned;
  const uint32_t spare = extends_sign ? 64 - type.width : 0;
  number(static_cast<int64_t>(bits << spare) >> spare, type);
}

void Writer::elements(const Attr& dense) {
  constexpr size_t kMostInDecimal = 100;
  const Type& shaped = tables_.types[dense.type];
  const Type& type = tables_.types[shaped.element];
  const size_t bytes = type.kind == TypeKind::kComplex
                           ? 2 * bytes_of_scalar(tables_.types[type.element])
                           : bytes_of_scalar(type);
  const size_t count = dense.text.size() / bytes;
  if (count == 1) return element(dense.text.data(), type);
  if (count > kMostInDecimal) {
    out_ << "\"0x";
    encode_hex(dense.text, out_.open(2 * dense.text.size()));
    out_ << '"';
    return;
  }
  // How many lists begin before this element, which is also how many end there.
  const auto boundaries = [&](size_t index) {
    size_t lists = 0;
    for (size_t dim = shaped.rank(); dim-- > 0; ++lists) {
      const auto size = static_cast<size_t>(shaped.shape[dim]);
      if (index % size != 0) break;
      index /= size;
    }
    return lists;
  };
  for (size_t index = 0; index < count; ++index) {
    if (index != 0) out_ << ", ";
    for (size_t i = boundaries(index); i > 0; --i) out_ << '[';
    element(dense.text.data() + index * bytes, type);
    for (size_t i = boundaries(index + 1); i > 0; --i) out_ << ']';
  }
}

void Writer::location(const Location& location, const std::function<void(LocId)>& write_child) {
  const Nesting::Level level(nesting_);
  switch (location.kind) {
    case LocKind::kUnknown:
      out_ << "unknown";
      return;
    case LocKind::kFile:
      write_string(out_, location.text);
      out_ << ':' << location.line << ':' << location.column;
      if (location.end_column == Location::kNotGiven) return;
      out_ << " to ";
      if (location.end_line != Location::kNotGiven) out_ << location.end_line;
      out_ << ':' << location.end_column;
      return;
    case LocKind::kName:
      write_string(out_, location.text);
      if (location.children.empty()) return;
      out_ << '(';
      write_child(location.children[0]);
      out_ << ')';
      return;
    case LocKind::kCallSite:
      out_ << "callsite(";
      write_child(location.children[0]);
      out_ << " at ";
      write_child(location.children[1]);
      out_ << ')';
      return;
    case LocKind::kFused:
      out_ << "fused";
      if (location.metadata) {
        out_ << '<';
        attribute(location.metadata);
        out_ << '>';
      }
      out_ << '[';
      out_.commas(location.children, write_child);
      out_ << ']';
      return;
  }
}

}  // namespace sf::text
