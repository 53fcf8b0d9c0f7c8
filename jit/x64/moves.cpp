// Orders moves so that none overwrites the source of another.
#include <mda/jit/x64/moves.h>

#include <algorithm>

namespace mda::jit::x64 {
namespace {

bool is_register(Place place) { return place < reg_count; }
uint32_t word_at(Place place) { return static_cast<uint32_t>(place - reg_count); }

void emit_move(Assembler& a, const Move& move) {
  const Reg via = is_register(move.to) ? move.to : reg_rax;
  if (move.constant != nullptr) {
    const int64_t bits = move.constant->bits();
    if (!is_register(move.to) && fits_int32(bits) && (bits >= 0 || ir::is_wide(move.constant->type)))
      return a.mov(a.qword[Assembler::frame_word(word_at(move.to))], static_cast<uint64_t>(bits));
    a.load_constant(via, move.constant->type, bits);
  } else if (!is_register(move.from)) {
    a.load_from_frame(via, word_at(move.from));
  } else {
    return is_register(move.to) ? a.move(via, move.from) : a.store_in_frame(word_at(move.to), move.from);
  }
  if (!is_register(move.to)) a.store_in_frame(word_at(move.to), via);
}

}  // namespace

void emit_moves(Assembler& a, ir::List<Move>& moves) {
  const auto reads = [](const Move& move, Place place) { return move.constant == nullptr && move.from == place; };
  std::erase_if(moves, [&](const Move& move) { return reads(move, move.to); });
  while (!moves.empty()) {
    const size_t before = moves.size();
    for (size_t i = moves.size(); i-- > 0;) {
      if (std::any_of(moves.begin(), moves.end(), [&](const Move& other) { return reads(other, moves[i].to); }))
        continue;
      emit_move(a, moves[i]);
      moves[i] = moves.back();
      moves.pop_back();
    }
    if (moves.size() != before) continue;
    // Only cycles are left. Setting one value aside opens one, which then unwinds whole.
    emit_move(a, {reg_xmm15, moves.back().from});
    moves.back().from = reg_xmm15;
  }
}

}  // namespace mda::jit::x64
