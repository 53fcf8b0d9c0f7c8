// Most waits in the VM end sooner than a sleeping thread could be woken.
#pragma once

namespace mda::jit {

// Returns whether `done` came to hold within some tens of microseconds.
template <class Done>
bool spin_until(Done done, int spins = 2000) {
  for (int i = 0; i < spins; ++i, __builtin_ia32_pause())
    if (done()) return true;
  return false;
}

}  // namespace mda::jit
