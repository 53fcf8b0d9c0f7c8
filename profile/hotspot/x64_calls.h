// What the x86-64 instructions around a call say: where it goes, in what state, and for a trap, why.
#pragma once

#include <mda/profile/hotspot/code_cache.h>
#include <mda/profile/hotspot/nmethod.h>

#include <optional>

namespace mda::hotspot {

struct MachineCall {
  Address destination, return_address;
};
// Empty if another instruction is at the relocation, as when the runtime is too far away for a plain call.
std::optional<MachineCall> call_at(const Nmethod& code, const Relocation& relocation);

struct CallState {
  Dispatch dispatch = Dispatch::direct;
  bool linked = true;
  std::optional<uint32_t> nmethod = {};  // of the target, in the CodeCache
  Address method = 0;                    // else the target itself, if it is interpreted
  Address method_holder = 0;             // else where the inline cache keeps a pointer to it
};
CallState state_of_call(const Nmethod& code, const CodeCache& cache, const Relocation& relocation, MachineCall call);

// The argument of a call to the trap handler: a negated reason and action, or the pool index of an unloaded class.
// It is loaded somewhere after `earliest`.
std::optional<int32_t> trap_request(const Nmethod& code, Address earliest, Address call);

}  // namespace mda::hotspot
