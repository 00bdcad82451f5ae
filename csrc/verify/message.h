// The verifier's messages. A failing check passes its values as they are and the text is put
// together out of line, so a check that holds costs a compare.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>

#include "ir/module.h"

namespace sf::verifier {

using Ints = std::span<const int64_t>;
using TypeIds = std::span<const TypeId>;

// One value in a message. It refers to what it is given.
class Part {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral T>
  Part(T number) : kind_(Kind::kNumber), number_(static_cast<int64_t>(number)) {}
  Part(const char* text) : Part(std::string_view(text)) {}
  Part(const std::string& text) : Part(std::string_view(text)) {}
  Part(std::string_view text) : Part(Kind::kText, text.data(), text.size()) {}
  Part(const Type& type) : Part(type.spelling) {}
  Part(StringId name) : kind_(Kind::kName), number_(name.index) {}
  Part(MeshRef mesh)
      : kind_(mesh.symbol ? Kind::kSymbol : Kind::kInlinedMesh), number_(mesh.symbol.index) {}
  Part(Ints list) : Part(Kind::kInts, list.data(), list.size()) {}
  Part(TypeIds types) : Part(Kind::kTypes, types.data(), types.size()) {}
  Part(const AxisRef& axis) : Part(Kind::kAxis, &axis, 1) {}
  Part(Axes axes) : Part(Kind::kAxes, axes.data(), axes.size()) {}
  // NOLINTEND(google-explicit-constructor)

  static Part symbol(StringId name) { return MeshRef{name}; }

  std::string text(const Module& module) const;

 private:
  enum class Kind : uint8_t {
    kNumber,
    kText,
    kName,
    kSymbol,
    kInlinedMesh,
    kInts,
    kTypes,
    kAxis,
    kAxes,
  };

  Part(Kind kind, const void* items, size_t count)
      : kind_(kind), number_(static_cast<int64_t>(count)), items_(items) {}

  template <typename T>
  std::span<const T> items() const {
    return {static_cast<const T*>(items_), static_cast<size_t>(number_)};
  }

  Kind kind_;
  int64_t number_;
  const void* items_ = nullptr;
};

using Parts = std::initializer_list<Part>;

// Replaces each `{}` in `pattern` by the next part. Long parts are cut short.
std::string format(const Module& module, std::string_view pattern, Parts parts);

// The label of a constraint in the StableHLO specification, as "C9".
using Label = const char*;
constexpr Label kUnlabelled = nullptr;

// Throws "stablehlo.dot_general: <pattern> (dot_general C9)" at the op.
[[noreturn]] void fail(const Module& module, OpId op, Label label, const char* pattern,
                       Parts parts = {});

}  // namespace sf::verifier
