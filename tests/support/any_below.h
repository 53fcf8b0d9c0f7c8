// A random choice in a property test.
#pragma once

#include <rapidcheck.h>

namespace mda::test {

inline uint32_t any_below(uint32_t limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0u, limit)); }

}  // namespace mda::test
