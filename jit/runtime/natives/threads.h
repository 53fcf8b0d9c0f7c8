// java.lang.Thread, for the rest of the natives and the launcher.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/threads/java_thread.h>

#include <functional>

namespace mda::jit {

Object* current_thread();
// To the current thread's handler, which by default prints it.
void report_uncaught(Object* throwable);
// Runs a method of one argument that a thread spends its life in, and reports what it throws. Returns whether it did
// not.
bool run_entry_point(JavaMethod& method, Object* argument);
// Tells those that join the current thread that it has ended.
void end_current_thread();

// Starts a daemon that the VM needs. It runs no Java here, so it may be called in any safepoint.
JavaThread& start_service(std::string name, std::function<void()> body);

// Every thread's stack, as java prints them on SIGQUIT.
std::string thread_dump();

}  // namespace mda::jit
