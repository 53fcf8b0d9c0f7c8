// A method's bytecode, source lines and call targets, read from its ConstMethod.
#pragma once

#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::hotspot {

// The one method that the call at `bci` has been linked to; 0 if it has not, or if it dispatches.
Address linked_method(const Metadata& metadata, Address caller, uint32_t bci);
bool is_getter_or_empty(const Metadata& metadata, Address method);

// Fills in bytecode, lines and references. HotSpot's rewriting is undone, so the bytecode is the class file's.
void read_method_code(const Metadata& metadata, const ConstantPool& pool, Address const_method, Method& method);

}  // namespace mda::hotspot
