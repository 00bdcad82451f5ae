#include "verify/verify.h"

namespace sf {
void verify(const Module&, const Control&) {}
void verify_shardings(const Module&, const Control&) {}
}  // namespace sf
