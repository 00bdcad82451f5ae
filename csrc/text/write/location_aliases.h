// The `#loc7` aliases under which MLIR prints locations.
#pragma once

#include <cstdint>

#include "ir/module.h"
#include "text/write/writer.h"

namespace sf::text {

// Aliases are numbered by depth and then by first use, so the module is printed twice: once to
// note the uses, and after `number` for good.
class LocationAliases {
 public:
  explicit LocationAliases(const Module& module);

  // An op's location is noted before those in its regions, but written after them.
  void note_op(SiteId site) { note(location_of(site)); }
  void write_of_op(Output& out, SiteId site);
  void write_of_argument(Output& out, Writer& writer, SiteId site);

  void number();
  // What arguments refer to is defined before the module, and the rest after it.
  void write_definitions(Output& out, Writer& writer, bool before_module) const;

 private:
  struct Alias {
    bool noted = false;
    bool before_module = false;
    uint32_t number = 0;
  };

  // An op that was written without a location is at its place in the text.
  LocId location_of(SiteId site);
  void note(LocId location);
  void write_alias(Output& out, LocId location) const;
  void write_spelled_out(Output& out, Writer& writer, LocId location) const;

  const Source& source_;
  Interner<LocId, Location> locations_;
  FlatVector<uint32_t> line_starts_;
  Store<SiteId, LocId> places_;
  Store<LocId, Alias> aliases_;
  FlatVector<LocId> order_;
};

}  // namespace sf::text
