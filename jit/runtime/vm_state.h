// The state of the one Java thread, which generated code reads and writes at a fixed low address.
#pragma once

#include <mda/jit/runtime/object.h>

#include <csignal>

namespace mda::jit {

inline constexpr size_t granule_size = 16;
inline constexpr size_t free_list_count = 33;  // objects of up to 512 bytes

struct VmState {
  uintptr_t stack_limit = 0;            // a prologue that finds rsp below this throws StackOverflowError
  Object* pending_exception = nullptr;  // a root of the collector
  void* last_java_sp = nullptr;         // the engine's own
  Object** monitor_top = nullptr;       // the first free slot of a rising stack of the objects whose monitors are held
  Object** monitor_base = nullptr;
  // By Klass::pointer_free, then by size in granules. Cells are linked through their first word, and otherwise zero.
  // A collection empties the lists.
  void* free_lists[2][free_list_count] = {};
  volatile std::sig_atomic_t blocked = 0;  // set while a native reads, sleeps or waits
};

}  // namespace mda::jit
