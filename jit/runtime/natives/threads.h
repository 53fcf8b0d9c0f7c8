// java.lang.Thread, for the rest of the natives and the launcher.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/threads/java_thread.h>

#include <functional>

namespace mda::jit {

Object* current_thread();
// For a thread that no Java code has started. A null group is that of the main thread.
void make_thread_object(std::string_view name, Object* group);
Array* living_threads();
// To the current thread's handler, which by default prints it.
void report_uncaught(Object* throwable);
// Runs the method that a thread spends its life in, and reports what it throws. Returns whether it did
// not.
bool run_entry_point(JavaMethod& method, std::span<Object* const> arguments);
// Tells those that join the current thread that it has ended.
void end_current_thread();

// Starts a daemon that the VM needs. It runs no Java here, so it may be called in any safepoint.
JavaThread& start_service(std::string name, std::function<void()> body);

}  // namespace mda::jit
