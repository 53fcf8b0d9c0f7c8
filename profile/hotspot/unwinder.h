// Finds the Java frames in a copy of an x86-64 stack: interpreted, compiled and inlined. It needs no frame pointers.
#pragma once

#include <mda/profile/hotspot/live_code.h>
#include <mda/profile/hotspot/sampling/perf_event.h>
#include <mda/profile/snapshot/cpu_samples.h>

namespace mda::hotspot {

struct UnwoundStack {
  std::vector<SampledFrame> frames;  // innermost first; each method is one of LiveCode's
  bool reaches_root = false;
  bool has_java = false;                     // false if it shows no call from generated code
  std::vector<Address> native_callers = {};  // as far as frame pointers lead from a sample outside generated code
};

// Any bytes are safe to pass. What cannot be unwound is left out.
UnwoundStack unwind(LiveCode& code, const RawSample& sample, LeafDetail detail);

}  // namespace mda::hotspot
