// The VM samples its own threads, wherever they are: a timer of the process's user time interrupts the one that runs.
#pragma once

#include <mda/jit/engine/machine.h>
#include <mda/profile/snapshot/cpu_samples.h>

namespace mda::jit {

// Samples while `wait` runs. Empty if another caller is doing so. The first use takes SIGVTALRM for good, since a late
// signal would otherwise end the process.
std::optional<CpuSamples> sample_cpu(Machine& machine, uint32_t per_second, const std::function<void()>& wait);

}  // namespace mda::jit
