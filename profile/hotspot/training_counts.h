// From JDK 25 on, a JVM may take a method's MDO from its AOT cache, and go on counting in it.
#pragma once

#include <mda/profile/hotspot/attached_vm.h>
#include <mda/profile/hotspot/vm_walk.h>

namespace mda::hotspot {

// Takes the training run's counts, which the cache's file still holds, out of each such Method.
void separate_training_counts(AttachedVm& vm, const Walked& walked, Snapshot& snapshot);

}  // namespace mda::hotspot
