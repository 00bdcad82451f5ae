// Where ops came from: their place in the MLIR text, and the `loc(...)` written there.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.h"
#include "support/error.h"
#include "support/interner.h"

namespace sf {

using LocId = Id<struct LocTag>;

enum class LocKind : uint8_t {
  kUnknown,
  kFile,      // text, the file's name; line to end_column
  kName,      // text; children, none or one
  kCallSite,  // children: the callee, then the caller
  kFused,     // children; metadata if there is any
};

struct Location {
  static constexpr uint32_t kNotGiven = UINT32_MAX;

  LocKind kind = LocKind::kUnknown;
  uint32_t line = 0;
  uint32_t column = kNotGiven;
  uint32_t end_line = kNotGiven;
  uint32_t end_column = kNotGiven;
  AttrId metadata;
  std::string_view text;
  std::span<const LocId> children;
};

uint32_t hash_of(const Location& location);
bool same(const Location& a, const Location& b);
Location kept(const Location& location, Arena& arena);

// The origin of one op or block argument. Copies, and ops that passes add for it, share it.
struct Site {
  Offset offset;
  LocId location;  // None if the text gave none.
};
using SiteId = Id<struct SiteTag>;

struct Position {
  uint32_t line = 0;  // Both count from 1; 0 for no place.
  uint32_t column = 0;
  std::string_view line_text;
};

// Takes time linear in the offset.
Position position_in(std::string_view text, Offset offset);

// Text to be parsed. The module keeps `owner`, and through it `text`, alive.
struct SourceText {
  std::string name;
  std::string_view text;
  std::shared_ptr<const void> owner;
};

// A blob of the file's `{-# ... #-}` section, which `dense_resource<name>` refers to.
struct Resource {
  StringId name;
  std::string_view hex;  // Two digits a byte: four bytes that give the alignment, then the data.
};

// Only the parser writes this; a module and all that derive from it share one.
struct Source : SourceText {
  Store<SiteId, Site> sites;
  Interner<LocId, Location> locations;
  FlatVector<Resource> resources;
};

}  // namespace sf
