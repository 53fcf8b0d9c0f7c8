// What generated code counts beside the MDO, on request: allocations, and the classes that calls and type checks see.
// All the compilations of an instruction share its counters.
#pragma once

#include <mda/jit/profiling/class_tally.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

struct SiteCounters {
  using Place = std::pair<const JavaMethod*, uint32_t>;  // with a bci
  struct Allocated {
    uint64_t objects = 0;
    uint64_t array_bytes = 0;  // an instance's size follows from its class
  };
  struct Allocations {
    Allocated on_heap;
    Allocated removed;  // by the optimizer

    static uint64_t* when_removed(uint64_t* on_heap) { return on_heap + sizeof(Allocated) / sizeof(uint64_t); }
  };

  explicit SiteCounters(LowMemory& memory) : low(memory), classless(low.make<Object>()) {}

  Allocations& allocations_at(Place place) {
    Allocations*& site = allocations[place];
    return *(site != nullptr ? site : site = low.make<Allocations>());
  }
  ClassTally& tally_at(Place place, size_t classes) {
    ClassTally*& tally = tallies[place];
    return *(tally != nullptr ? tally : tally = low.make<ClassTally>(classes, low));
  }

  LowMemory& low;           // that of the Counters
  const Object* classless;  // stands in for null, whose class is counted as 0

  bool counts_allocations = false;
  bool allocates_in_vm = false;  // never inline or removed, so that listeners hear of every object
  bool counts_classes = false;

  std::map<Place, Allocations*> allocations;
  std::map<Place, ClassTally*> tallies;
};

}  // namespace mda::jit
