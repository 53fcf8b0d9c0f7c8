// The AVX2 code of a vector_loop node.
#pragma once

#include <mda/jit/x64/register_allocator.h>

namespace mda::jit::x64 {

void emit_vector_loop(const Node& node, RegisterAllocator& registers, Assembler& assembler);

}  // namespace mda::jit::x64
