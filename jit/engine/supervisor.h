// What the thread that owns a Vm does while the program runs: it answers signals and mdadump.
#pragma once

#include <mda/jit/engine/machine.h>

namespace mda::jit {

// Runs `main` on the main thread, and returns when the run has ended.
Exit supervise(Machine& machine, std::function<int()> main);

}  // namespace mda::jit
