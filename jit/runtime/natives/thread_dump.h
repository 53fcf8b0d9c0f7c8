// What each thread is doing and waiting for. All but thread_dump() need the world to be stopped.
#pragma once

#include <mda/jit/runtime/threads/java_thread.h>

#include <string>

namespace mda::jit {

// The monitor that a thread is entering or waiting on, or else the blocker that it has parked for.
struct Awaited {
  Object* lock = nullptr;
  const JavaThread* owner = nullptr;
};
Awaited awaited_by(const JavaThread& thread);
std::vector<const JavaThread*> deadlocked_threads(bool monitors_only);

// Every thread's stack, and any deadlock, as java prints them on SIGQUIT.
std::string thread_dump();

}  // namespace mda::jit
