// A call or type check that is linked and counted when it runs.
#pragma once

#include <cstdint>

namespace mda::jit {

// Code calls it as it would a JavaMethod; `entry` is a stub that serves the last class seen, or any once the rows are
// full, and leaves all else to the VM.
struct InlineCache {
  const void* entry = nullptr;
  uint32_t klass = 0;
  uint32_t array_klass = 0;   // of aastore
  uint32_t result = 0;        // the method to run, or a type check's answer
  uint32_t counter = 0;       // the address of the cell to add 1 to
  uint32_t failures = 0;      // that of the cell to take 1 from
  uint32_t rows = 0;          // that of the first receiver row, once all are taken
  uint32_t lookup = 0;        // with `rows`: an offset in the receiver's class, or a selector
  uint32_t record_flags = 0;  // that of the byte with the null-seen flag
};

}  // namespace mda::jit
