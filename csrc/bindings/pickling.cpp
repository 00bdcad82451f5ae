// The native half of pickling a module.
#include <bit>
#include <cstring>

#include "bindings/rows.h"
#include "ir/history.h"
#include "text/parser.h"

namespace sf::bindings {
namespace {

using namespace nb::literals;

static_assert(std::endian::native == std::endian::little, "a pickle's numbers are little-endian");

FlatVector<uint32_t> unpacked(const nb::bytes& bytes) {
  FlatVector<uint32_t> numbers(bytes.size() / sizeof(uint32_t));
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.span().size_bytes());
  return numbers;
}

nb::typed<nb::tuple, nb::bytes, nb::bytes, nb::bytes, nb::bytes> packed_history(
    const Handle& handle) {
  const auto [sites, uses, reductions] =
      call_core(handle, [&](const Control&) { return history_of(*handle); });
  const std::string_view source = handle->source->text;
  return nb::make_tuple(nb::bytes(source.data(), source.size()), to_words(sites), to_words(uses),
                        to_words(reductions));
}

// It does not verify. The module was verified when it was read; the debug options may since have
// added edges that the verifier refuses, and a later release's verifier may be stricter.
Handle restore(const nb::bytes& text, const nb::str& file, const nb::bytes& source,
               const nb::bytes& sites, const nb::bytes& uses, const nb::bytes& reductions,
               const Limits& limits) {
  const SourceText saved = borrow(text, nb::str("<pickle>"));
  const SourceText original = borrow(source, file);
  const History history{unpacked(sites), unpacked(uses), unpacked(reductions)};
  // The generic form spells out a few levels that the pretty form, which passed, may leave out.
  Limits relaxed = limits;
  relaxed.nesting_depth += std::min<uint32_t>(8, UINT32_MAX - limits.nesting_depth);
  return call_core(saved, relaxed, [&](const Control& control) {
    auto module = std::make_shared<Module>(parse(saved, {}, control));
    restore_history(*module, original, history);
    return Handle{std::move(module), limits};
  });
}

}  // namespace

void bind_pickling(nb::module_& m) {
  m.def("history", &packed_history, "module"_a);
  m.def("restore", &restore, "text"_a, "file"_a, "source"_a, "sites"_a, "uses"_a, "reductions"_a,
        "limits"_a);
}

}  // namespace sf::bindings
