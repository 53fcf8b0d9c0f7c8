// Works out why each call in compiled code was not inlined. HotSpot keeps no record of that, so its rules are applied
// to the profiles and flags as they are now. Where they do not settle it, the reason stays unknown.
#pragma once

#include <mda/profile/hotspot/code_reader.h>

namespace mda::hotspot {

void infer_call_reasons(AttachedVm& vm, const CodePlaces& places, Snapshot& snapshot);

}  // namespace mda::hotspot
