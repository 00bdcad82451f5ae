#include "text/printer.h"

#include <numeric>

#include "text/write/module_writer.h"
#include "text/write/tuple_aliases.h"
#include "text/write/writer.h"

namespace sf {
namespace {

std::string written(const Tables& tables, const std::function<void(text::Writer&)>& write) {
  text::Output out;
  text::run_with_enough_stack({}, [&](text::Nesting& nesting, const Control&) {
    out.clear();
    text::Writer writer(tables, out, nesting);
    write(writer);
  });
  return std::string(out.view());
}

}  // namespace

FlatVector<char> print(const Module& module, const PrintOptions& options, const Control& control,
                       std::span<char> room) {
  FlatVector<char> printed;
  text::run_with_enough_stack(control, [&](text::Nesting& nesting, const Control& own) {
    printed = text::write_module(module, options, own, nesting, room);
  });
  return text::has_long_tuples(module) ? text::alias_long_tuples({printed.data(), printed.size()})
                                       : std::move(printed);
}

// Propagation adds 10 to 45 bytes for each op. A tight guess can be served from the memory that the
// parsed module gave back, which spares its page faults.
size_t room_to_print(const Module& module, const PrintOptions& options) {
  const size_t added_per_op = options.generic || options.locations ? 256 : 64;
  const size_t source_bytes = module.source ? module.source->text.size() : 0;
  const size_t live_ops = std::reduce(module.census.begin(), module.census.end(), size_t{0});
  return std::min<size_t>(source_bytes + added_per_op * live_ops, 1U << 30);
}

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char character : text) bits |= static_cast<unsigned char>(character);
  return bits < 0x80;
}

std::string print_attribute(const Tables& tables, AttrId attribute) {
  return written(tables, [&](text::Writer& writer) { writer.attribute(attribute); });
}

std::string print_sharding(const Tables& tables, ShardingId sharding) {
  return written(tables, [&](text::Writer& writer) { writer.sharding(sharding); });
}

std::string print_rule(const Tables& tables, RuleId rule) {
  return written(tables, [&](text::Writer& writer) { writer.rule(rule); });
}

}  // namespace sf
