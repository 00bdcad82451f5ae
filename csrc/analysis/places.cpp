#include "analysis/places.h"

#include <algorithm>

namespace sf {
namespace {

bool is_framework(std::string_view package) {
  constexpr std::string_view kFrameworks[] = {
      "absl",  "aqt",   "chex", "distrax", "einops",    "equinox",
      "flax",  "haiku", "jax",  "jaxlib",  "jaxtyping", "keras",
      "numpy", "optax", "qwix", "torch",   "torchax",   "torch_xla"};
  return std::ranges::find(kFrameworks, package) != std::end(kFrameworks);
}

// A path may be absolute, or cut down to start at its package. A folder of the user's may well be
// called `jax`, so a name counts only where a package's name stands, or before `_src`.
Authorship authorship_of(std::string_view file) {
  if (file.starts_with("<frozen ")) return Authorship::kFramework;
  Authorship authorship = Authorship::kUser;
  std::string_view parent;
  bool at_package = true;
  for (size_t end = 0; (end = file.find_first_of("/\\")) != std::string_view::npos;) {
    const std::string_view folder = file.substr(0, end);
    file.remove_prefix(end + 1);
    if ((at_package && is_framework(folder)) || (folder == "_src" && is_framework(parent))) {
      return Authorship::kFramework;
    }
    at_package = folder == "site-packages" || folder == "dist-packages";
    if (at_package || (parent == "lib" && folder.starts_with("python3"))) {
      authorship = Authorship::kInstalledPackage;
    }
    parent = folder;
  }
  return authorship;
}

}  // namespace

PlaceId Places::intern(const Location& frame) {
  return by_line_.get_or_make({files_.intern(frame.text), frame.line}, [&] {
    return places_.add({frame.text, frame.line, authorship_of(frame.text)});
  });
}

PlaceId Places::resolve(LocId root) {
  if (resolved_.grown_to(root).known) return resolved_[root].place;
  SmallVector<LocId, 32> pending{root};
  while (!pending.empty()) {
    const LocId id = pending.back();
    const Location& location = module_.source->locations[id];
    const uint32_t depth = pending.size();
    PlaceId place = location.kind == LocKind::kFile ? intern(location) : PlaceId();
    for (const LocId child : location.children) {
      if (!resolved_.grown_to(child).known) pending.push_back(child);
      place = better(place, resolved_[child].place);
    }
    if (pending.size() == depth) resolved_[pending.pop_back()] = {place, true};
  }
  return resolved_[root].place;
}

PlaceId Places::beyond(PlaceId inner, SiteId site) {
  for (LocId id = module_.source->sites[site].location; id;) {
    const Location& location = module_.source->locations[id];
    if (location.kind == LocKind::kCallSite && resolve(location.children[0]) == inner) {
      const PlaceId outer = resolve(location.children[1]);
      return outer && places_[outer].authorship == Authorship::kUser ? outer : PlaceId();
    }
    id = location.children.empty() ? LocId() : location.children.back();
  }
  return {};
}

std::string_view name_in_location(const Module& module, ValueId value) {
  const SiteId site = module.site_of(value);
  const LocId id = site ? module.source->sites[site].location : LocId();
  if (!id) return {};
  const Location& location = module.source->locations[id];
  return location.kind == LocKind::kName ? location.text : std::string_view();
}

}  // namespace sf
