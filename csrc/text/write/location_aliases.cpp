#include "text/write/location_aliases.h"

#include <algorithm>

#include "text/syntax/scan.h"

namespace sf::text {

LocationAliases::LocationAliases(const Module& module)
    : source_(*module.source), locations_(source_.locations), line_starts_{0} {
  const char* begin = source_.text.data();
  const char* end = begin + source_.text.size();
  for (const char* at = begin; (at = find_any<'\n'>(at, end)) != end;) {
    line_starts_.push_back(static_cast<uint32_t>(++at - begin));
  }
}

LocId LocationAliases::location_of(SiteId site) {
  if (!site) return locations_.intern({});
  const auto [offset, written] = source_.sites[site];
  if (written) return written;
  LocId& place = places_.grown_to(site);
  if (!place) {
    Location location{.kind = LocKind::kFile, .column = 0, .text = source_.name};
    if (offset.bytes != Offset::kNowhere) {
      const uint32_t* next_line = std::ranges::upper_bound(line_starts_, offset.bytes);
      location.line = static_cast<uint32_t>(next_line - line_starts_.begin());
      location.column = offset.bytes - next_line[-1] + 1;
    }
    place = locations_.intern(location);
  }
  return place;
}

void LocationAliases::note(LocId location) {
  SmallVector<LocId> pending{location};
  while (!pending.empty()) {
    const LocId id = pending.pop_back();
    if (std::exchange(aliases_.grown_to(id).noted, true)) continue;
    order_.push_back(id);
    const std::span<const LocId> children = locations_[id].children;
    for (size_t i = children.size(); i-- > 0;) pending.push_back(children[i]);
  }
}

void LocationAliases::number() {
  // A location's children have smaller ids than it has.
  Store<LocId, uint32_t> depths(aliases_.size());
  for (const LocId id : aliases_.ids()) {
    for (const LocId child : locations_[id].children) {
      depths[id] = std::max(depths[id], depths[child] + 1);
    }
  }
  for (LocId id{aliases_.size()}; id.index-- > 0;) {
    if (!aliases_[id].before_module) continue;
    for (const LocId child : locations_[id].children) aliases_[child].before_module = true;
  }
  std::ranges::stable_sort(order_, {}, [&](LocId id) { return depths[id]; });
  for (uint32_t number = 0; number < order_.size(); ++number) {
    aliases_[order_[number]].number = number;
  }
}

void LocationAliases::write_alias(Output& out, LocId location) const {
  out << "#loc";
  if (aliases_[location].number != 0) out << aliases_[location].number;
}

void LocationAliases::write_spelled_out(Output& out, Writer& writer, LocId location) const {
  out << " loc(";
  writer.location(locations_[location], [&](LocId child) { write_alias(out, child); });
  out << ')';
}

void LocationAliases::write_of_op(Output& out, SiteId site) {
  write_alias(out << " loc(", location_of(site));
  out << ')';
}

void LocationAliases::write_of_argument(Output& out, Writer& writer, SiteId site) {
  const LocId location = location_of(site);
  note(location);
  aliases_[location].before_module = true;
  write_spelled_out(out, writer, location);
}

void LocationAliases::write_definitions(Output& out, Writer& writer, bool before_module) const {
  for (const LocId location : order_) {
    if (aliases_[location].before_module != before_module) continue;
    write_alias(out, location);
    write_spelled_out(out << " =", writer, location);
    out << '\n';
  }
}

}  // namespace sf::text
