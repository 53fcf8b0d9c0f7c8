// A method's bytecode, source lines and call targets, read from its ConstMethod.
#pragma once

#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::hotspot {

// Fills in bytecode, lines and references. HotSpot's rewriting is undone, so the bytecode is the class file's.
void read_method_code(const Metadata& metadata, const ConstantPool& pool, Address const_method, Method& method);

}  // namespace mda::hotspot
