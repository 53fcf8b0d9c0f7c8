// Frames of stack traces.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/threads/java_thread.h>

namespace mda::jit {

struct TraceFrame {
  uint32_t method_address;
  int32_t bci;

  JavaMethod& method() const { return *from_address<JavaMethod>(method_address); }
};

// Of the current thread, or one that is stopped.
std::vector<TraceFrame> visible_frames(const JavaThread& thread);
Object* new_trace_element(TraceFrame frame);
Array* trace_elements(std::span<const TraceFrame> frames);
std::string summary_of(Object* throwable);  // the first line of what toString would give
std::string to_text(TraceFrame frame);      // "pkg.A.f(A.java:12)"

}  // namespace mda::jit
