// The `{-# ... #-}` section of a file.
#pragma once

#include "ir/source.h"
#include "text/read/cursor.h"

namespace sf::text {

// Keeps the blobs of `dense_resource` attributes, and drops the rest.
void read_metadata(Cursor& in, Strings& strings, Source& source);

}  // namespace sf::text
