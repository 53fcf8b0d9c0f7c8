// Reads a VM's code cache into a snapshot's CompiledCode.
#pragma once

#include <mda/profile/hotspot/code_cache.h>
#include <mda/profile/hotspot/vm_walk.h>

#include <functional>
#include <vector>

namespace mda::hotspot {

struct ReturnSite {
  Address address;
  SeenCall call;
  uint32_t frame_words;  // of the caller
};

// Where the parts of a CompiledCode are in the VM.
struct CodePlaces {
  std::vector<Address> methods;          // for each CodeMethod, its Method
  std::vector<const Method*> profiles;   // likewise, in the snapshot; null if it has none
  std::vector<uint32_t> inlining_sizes;  // for each compilation
  std::vector<ReturnSite> return_sites;  // of every call, by rising address
};

// Sets Snapshot::code, with each call's reason unknown. What changes under the read is counted in Snapshot::skipped.
// Throws UnknownLayout if much of it makes no sense.
using FinishCode = std::function<CodePlaces(const Walked& walked, Snapshot& snapshot)>;
// The part that needs no profiles, and so may run beside their walk. The first three must outlive the result.
FinishCode decode_code(const Metadata& metadata, const CodeLayout& layout, const CodeCache& cache,
                       const Layout& of_profiles);

}  // namespace mda::hotspot
