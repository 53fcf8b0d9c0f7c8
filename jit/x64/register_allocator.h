// Allocates registers in the same walk that emits the code. Within a block it evicts the value whose next use is
// farthest. The first edge into a block fixes where its values are, and later edges move theirs to match; since rare
// paths come last, they are the ones that pay. A loop chooses its registers by what its body uses.
#pragma once

#include <mda/jit/x64/code.h>
#include <mda/jit/x64/liveness.h>
#include <mda/jit/x64/moves.h>

#include <array>

namespace mda::jit::x64 {

class RegisterAllocator {
 public:
  RegisterAllocator(const ir::Graph& graph, const Liveness& liveness, Assembler& assembler);

  void begin_block(const Block& block);
  void begin_node(const Node& node) { position_ = liveness_.of(&node).defined; }
  void end_node();

  // What the current node asks for. A register that it gets stays its own until end_node().
  Reg use(const Node* value);
  // no_reg where the value is better read from the frame; not for constants.
  Reg use_or_frame(const Node* value);
  Reg temporary(ir::Type type = ir::Type::i64);
  void reserve(Reg reg);  // call it before the others
  // The result may land in the register of an input that dies here, unless that is in `avoid`.
  Reg define(const Node* value, Reg preferred = no_reg, RegSet avoid = 0);
  // Into a register that the allocator does not track, or that the node owns.
  void copy_to(Reg reg, const Node* value);
  void define_in(const Node* value, Reg reg);
  void define_in_frame(const Node* value);

  bool dies(const Node* value) const { return value->is_constant() || state(value).last_use <= position_; }
  Reg register_of(const Node* value) const { return value->is_constant() ? no_reg : state(value).reg; }
  Xbyak::RegExp frame_address(const Node* value) const { return Assembler::frame_word(saved_word(value)); }
  Location locate(const Node* value) const;  // not for constants

  bool may_be_reference(const Node* value) const {
    return value->type == ir::Type::ref || (has_untyped_words_ && value->type == ir::Type::i64);
  }
  // Those that are needed after the current node.
  std::span<const Node* const> live_references();

  // Saves all that outlives the call or that its frame state names, and passes the arguments.
  void prepare_call(const Node& call);

  // Passes the current state to a successor of a branch.
  void enter(const Block& successor);
  // Emits the moves that a jump from `from` needs.
  void jump(const Block& from);
  // Whether such a jump, from an empty successor of the current block, needs none.
  bool is_free_jump(const Block& from);

  uint32_t frame_words() const { return frame_words_; }

 private:
  static constexpr uint32_t no_word = UINT32_MAX;
  struct ValueState {
    Reg reg = no_reg;
    Reg home = no_reg;   // a phi's register at its block's entry
    bool saved = false;  // its word of the frame holds it
    uint32_t word = no_word;
    uint32_t last_use = 0;  // in the current block
    const Block* saved_in = nullptr;
  };
  // Where a value is at the entry to a block.
  struct Entry {
    const Node* value;
    Reg reg;
    bool saved;
  };

  ValueState& state(const Node* value) { return values_[value->id]; }
  const ValueState& state(const Node* value) const { return values_[value->id]; }
  void assign(const Node* value, Reg reg);
  void release(Reg reg);
  void release_dead();
  void save(const Node* value);
  uint32_t word_of(const Node* value);
  uint32_t saved_word(const Node* value) const;
  Reg hint(const Node* value) const;
  Reg take(ir::Type type, RegSet avoid, Reg hinted);
  uint64_t distance_to_use(const Node* value) const;
  Move move_from(const Node* value, Place to) const;

  // register_edges.cpp
  void plan_merge(const Block& from, const Block& to);
  void plan_loop(const Block& from, const Block& header);
  void collect_moves(const Block& from, const Block& to);

  const Liveness& liveness_;
  Assembler& a_;
  List<ValueState> values_;
  List<List<Entry>> entries_;  // by block: its phis, then its other live values
  List<bool> planned_;
  List<Move> moves_;
  List<const Node*> references_;  // of the current block, so far
  const bool has_untyped_words_;
  List<std::pair<uint32_t, uint32_t>> words_in_use_;  // a heap of (last live position, word)
  std::array<const Node*, reg_count> holders_{};
  RegSet occupied_ = 0, locked_ = 0;
  const Block* block_ = nullptr;
  uint32_t position_ = 0;
  uint32_t frame_words_;
};

}  // namespace mda::jit::x64
