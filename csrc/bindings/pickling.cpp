// The native half of pickling a module.
#include <bit>
#include <cstring>

#include "bindings/bindings.h"
#include "ir/history.h"
#include "text/parser.h"
#include "verify/verify.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

static_assert(std::endian::native == std::endian::little, "a pickle's numbers are little-endian");

nb::bytes packed(const FlatVector<uint32_t>& numbers) {
  return nb::bytes(numbers.data(), numbers.span().size_bytes());
}

FlatVector<uint32_t> unpacked(const nb::bytes& bytes) {
  FlatVector<uint32_t> numbers(bytes.size() / sizeof(uint32_t));
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.span().size_bytes());
  return numbers;
}

nb::typed<nb::tuple, nb::bytes, nb::bytes, nb::bytes> history(const Handle& handle) {
  const auto [sites, uses] = call_core(handle, [&](const Control&) {
    return std::pair(site_history(*handle), use_history(*handle));
  });
  const std::string_view source = handle->source->text;
  return nb::make_tuple(nb::bytes(source.data(), source.size()), packed(sites), packed(uses));
}

Handle restore(const nb::bytes& text, const nb::str& file, const nb::bytes& source,
               const nb::bytes& sites, const nb::bytes& uses, const Limits& limits) {
  const SourceText saved = borrow(text, nb::str("<pickle>"));
  const SourceText original = borrow(source, file);
  const FlatVector<uint32_t> site_numbers = unpacked(sites);
  const FlatVector<uint32_t> use_numbers = unpacked(uses);
  // The generic form spells out a few levels that the pretty form, which passed, may leave out.
  Limits relaxed = limits;
  relaxed.nesting_depth += std::min<uint32_t>(8, UINT32_MAX - limits.nesting_depth);
  return call_core(saved, relaxed, [&](const Control& control) {
    auto module = std::make_shared<Module>(parse(saved, {}, control));
    verify(*module, control);
    restore_history(*module, original, site_numbers.span(), use_numbers.span());
    return Handle{std::move(module), limits};
  });
}

}  // namespace

void bind_pickling(nb::module_& m) {
  m.def("history", &history, "module"_a);
  m.def("restore", &restore, "text"_a, "file"_a, "source"_a, "sites"_a, "uses"_a, "limits"_a);
}

}  // namespace sf::bindings
