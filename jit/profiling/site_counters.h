// What generated code counts beside the MDO, on request: allocations, and the classes that calls and type checks see.
// All the compilations of an instruction share its counters.
#pragma once

#include <mda/jit/profiling/class_tally.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

class Graph;

struct SiteCounters {
  using Place = std::pair<const JavaMethod*, uint32_t>;  // with a bci
  struct Allocated {
    uint64_t objects = 0;
    uint64_t array_bytes = 0;  // an instance's size follows from its class
  };
  struct Allocations {
    Allocated on_heap;
    Allocated removed;  // by the optimizer
  };

  bool counts_allocations = false;
  bool allocates_in_vm = false;  // never inline or removed, so that listeners hear of every object
  bool counts_classes = false;

  // The values lie in low memory.
  std::map<Place, Allocations*> allocations;
  std::map<Place, ClassTally*> tallies;
};

// Points the probes of allocations that the passes have removed at `removed`.
void count_removed_allocations(Graph& graph, const SiteCounters& counters);

}  // namespace mda::jit
