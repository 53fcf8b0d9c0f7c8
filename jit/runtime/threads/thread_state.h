// What generated code reads and writes of the thread that runs it.
#pragma once

#include <mda/jit/runtime/objects/object.h>

namespace mda::jit {

// It lies among the Counters, so each thread has a copy, at the same address behind its segment base.
struct ThreadState {
  static constexpr size_t most_spilled = 256;
  // A buffer is zeroed just before it is filled, so it should fit the first-level cache, with the next one.
  static constexpr size_t most_buffer_bytes = 16 << 10;

  std::atomic<uintptr_t> stack_limit = 0;  // a prologue that finds rsp below this stops, if only for a safepoint
  std::atomic<bool> must_stop = false;     // for the VM's own code
  int32_t stress_countdown = 0;
  Object* pending_exception = nullptr;
  void* last_java_sp = nullptr;      // while C++ runs: where the address is that it will return to
  uintptr_t* monitor_top = nullptr;  // the first free slot of a rising stack of the objects whose monitors are held
  uint64_t lock_owner = 0;           // its part of a lock word
  Object* thread_object = nullptr;   // see JavaThread::object
  char* allocation_top = nullptr;    // zeroed memory runs from here to the next
  char* allocation_end = nullptr;
  uint64_t spilled[most_spilled] = {};  // the arguments of a SpillingSite, or of multianewarray
};

}  // namespace mda::jit
