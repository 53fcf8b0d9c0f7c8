// A call or type check that is linked and counted when it runs.
#pragma once

#include <atomic>
#include <cstdint>

namespace mda::jit {

// Code calls it as it would a JavaMethod; `entry` is a stub that serves the classes seen so far, or any once the rows
// are full, and leaves all else to the VM. Other threads may be in the stubs, so no field that one reads changes again,
// and `entry`, `klass` or `next` is set after the fields that it leads to.
struct InlineCache {
  std::atomic<const void*> entry;
  uint32_t record_flags;  // the address of the byte with the null-seen flag

  // For one class.
  std::atomic<uint32_t> klass;
  uint32_t array_klass;        // of aastore
  uint32_t result;             // the method to run, or a type check's answer
  uint32_t counter;            // the address of the cell to add 1 to
  uint32_t failures;           // that of the cell to take 1 from
  std::atomic<uint32_t> next;  // that of the cache for another class

  // For any class.
  uint32_t rows;          // the address of the first receiver row
  uint32_t overflow;      // that of the cell for the classes that have none
  uint32_t lookup;        // an offset in the receiver's class, or a selector
  uint32_t wanted;        // the class that a type check asks for
  uint32_t all_failures;  // as `failures`; 0 if a failure throws
};

}  // namespace mda::jit
