// The state of the one Java thread, which generated code reads and writes at a fixed low address.
#pragma once

#include <mda/jit/runtime/objects/object.h>

#include <csignal>

namespace mda::jit {

// An object's size is a multiple of the first, and an array's of the second.
inline constexpr size_t word_size = 8, array_granule = 16;

struct VmState {
  uintptr_t stack_limit = 0;            // a prologue that finds rsp below this throws StackOverflowError
  Object* pending_exception = nullptr;  // a root of the collector
  void* last_java_sp = nullptr;         // the engine's own
  Object** monitor_top = nullptr;       // the first free slot of a rising stack of the objects whose monitors are held
  Object** monitor_base = nullptr;
  char* allocation_top = nullptr;  // zeroed memory runs from here to the next
  char* allocation_end = nullptr;
  volatile std::sig_atomic_t blocked = 0;  // set while a native reads, sleeps or waits
};

}  // namespace mda::jit
