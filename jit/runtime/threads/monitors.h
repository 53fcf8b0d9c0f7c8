// Java's monitors. An object has no word for its lock, so each thread stacks the objects that it holds, which also
// keeps them from moving, and a table that their addresses index says who holds which. One thread needs no table.
// When a second starts, every word stays reserved for the first, which need not write it, until another thread asks.
#pragma once

#include <mda/jit/runtime/threads/java_thread.h>

namespace mda::jit {

// What generated code must know to take and free a word that no other thread wants.
struct LockWords {
  static constexpr int index_bits = 14, owner_bits = 20;
  static constexpr uint64_t scatter = 0x9e3779b97f4a7c15;
  static constexpr int address_shift = owner_bits - 3;   // an object is aligned
  static constexpr uint64_t reserved = 1 << owner_bits;  // in place of an address
  static constexpr uintptr_t reentered = 1;  // in a slot of a thread's stack: a lower one or a reservation holds it

  static size_t index_of(const Object* object) {
    return reinterpret_cast<uintptr_t>(object) * scatter >> (64 - index_bits);
  }
  static uint64_t owner_part(uint32_t thread_index) { return thread_index << 1; }
  static uint64_t thin(const Object* object, const JavaThread& owner) {
    return reinterpret_cast<uintptr_t>(object) << address_shift | owner.state.lock_owner;
  }

  static inline std::atomic<uint64_t> table[size_t{1} << index_bits];
};

// Generated code calls these two for the rest. The first may block; the second leaves the monitor that was entered
// last.
void enter_monitor(Object* object) noexcept;
void exit_monitor() noexcept;

// For JNI, whose monitors need not nest within a frame's: they lie at the bottom of the stack.
void enter_monitor_out_of_order(Object* object);
void exit_monitor_out_of_order(Object* object);  // which must be held

bool holds_monitor(const Object* object);
// The object in a slot of a thread's stack of monitors.
inline Object* monitor_in(uintptr_t slot) { return from_address<Object>(slot & ~LockWords::reentered); }

// These need the monitor to be held. Waiting also ends at an interrupt, and returns whether it was notified.
bool wait_on_monitor(Object* object, JavaThread::Deadline deadline);
void notify_monitor(Object* object, bool all);

// In the pause before a second thread starts, for each that there is.
void reserve_monitors(JavaThread& thread);

// As `synchronized`, for C++.
struct Synchronized {
  explicit Synchronized(Object* object) { enter_monitor(object); }
  ~Synchronized() { exit_monitor(); }
};

}  // namespace mda::jit
