// Moves that happen at once, as on an edge or before a call.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/x64/assembler.h>

namespace mda::jit::x64 {

// A register, or reg_count plus a word of the frame.
using Place = int32_t;
constexpr Place in_frame(uint32_t word) { return reg_count + static_cast<Place>(word); }

struct Move {
  Place to;
  Place from;
  const ir::Node* constant = nullptr;  // if set, the source instead of `from`
};

// Empties `moves`. Clobbers rax and xmm15, and leaves the flags alone.
void emit_moves(Assembler& a, ir::List<Move>& moves);

}  // namespace mda::jit::x64
