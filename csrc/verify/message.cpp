#include "verify/message.h"

namespace sf::verifier {
namespace {

constexpr size_t kLongestPart = 240;

std::string text_of(int64_t number) { return number == kDynamic ? "?" : concat(number); }

std::string text_of(const AxisRef& axis, const Module& module) {
  const std::string name = quote(module.strings[axis.name]);
  return axis.is_sub_axis() ? concat(name, ":(", axis.pre_size, ')', axis.size) : name;
}

// Escaped, and in quotes only if that changed it.
std::string plain(std::string_view name) {
  std::string quoted = quote(name);
  return quoted.size() == name.size() + 2 && !name.empty() ? std::string(name) : quoted;
}

template <typename T, typename Spell>
std::string list(char open, std::span<const T> items, char close, Spell spell) {
  std::string text(1, open);
  for (const T& item : items) {
    if (text.size() > kLongestPart) break;
    if (&item != items.data()) text += ", ";
    text += spell(item);
  }
  return text + close;
}

}  // namespace

std::string Part::text(const Module& module) const {
  const StringId name{static_cast<uint32_t>(number_)};
  switch (kind_) {
    case Kind::kNumber:
      return text_of(number_);
    case Kind::kText:
      return {items<char>().begin(), items<char>().end()};
    case Kind::kName:
      return quote(module.strings[name]);
    case Kind::kSymbol:
      return '@' + plain(module.strings[name]);
    case Kind::kInlinedMesh:
      return "(inlined)";
    case Kind::kInts:
      return list('[', items<int64_t>(), ']', [](int64_t number) { return text_of(number); });
    case Kind::kTypes:
      return list('(', items<TypeId>(), ')', [&](TypeId id) { return module.types[id].spelling; });
    case Kind::kAxis:
      return text_of(items<AxisRef>()[0], module);
    case Kind::kAxes:
      return list('{', items<AxisRef>(), '}',
                  [&](const AxisRef& axis) { return text_of(axis, module); });
  }
  return {};
}

std::string format(const Module& module, std::string_view pattern, Parts parts) {
  std::string text;
  for (const Part& part : parts) {
    const size_t hole = pattern.find("{}");
    assert(hole != std::string_view::npos);
    const std::string value = part.text(module);
    text.append(pattern.substr(0, hole)).append(value, 0, kLongestPart);
    if (value.size() > kLongestPart) text += "...";
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

void fail(const Module& module, OpId op, Label label, const char* pattern, Parts parts) {
  const std::string_view name = module.name_of(op);
  std::string cause = concat(plain(name), ": ", format(module, pattern, parts));
  if (label != kUnlabelled) cause += concat(" (", name.substr(name.find('.') + 1), ' ', label, ')');
  throw Error(module.offset_of(op), cause);
}

}  // namespace sf::verifier
