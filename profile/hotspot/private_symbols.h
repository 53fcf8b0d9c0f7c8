// Variables of libjvm.so that only the symbol table in its file names.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>

namespace mda::hotspot {

// Those of the classes that mda looks into. None if the file is stripped, gone, or not the one that was loaded.
Symbols private_variables(const Memory& memory, Address libjvm_start);

}  // namespace mda::hotspot
