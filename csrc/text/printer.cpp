#include "text/printer.h"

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

FlatVector<char> print(const Module& module, const PrintOptions& options, const Control& control) {
  FlatVector<char> printed;
  text::run_with_enough_stack(control, [&](text::Nesting& nesting, const Control& own) {
    printed = text::write_module(module, options, own, nesting);
  });
  return text::has_long_tuples(module) ? text::alias_long_tuples({printed.data(), printed.size()})
                                       : std::move(printed);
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
