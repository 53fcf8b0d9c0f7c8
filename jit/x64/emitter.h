// Selects and emits the instructions for each node. Its work is spread by subject over emit_*.cpp.
#pragma once

#include <mda/jit/x64/site_writer.h>
#include <mda/jit/x64/stubs.h>

#include <functional>

namespace mda::jit::x64 {

class Emitter {
 public:
  Emitter(const ir::Graph& graph, Assembler& assembler, const Stubs& stubs, const Threads& threads, MachineCode& code,
          std::vector<Remark>* remarks, List<bool>& overlong_loops);

  // Short jumps are for loops that then fit a line of the cache. Returns false if one did not: it is then marked in
  // `overlong_loops`, and another Emitter must start again.
  bool emit_all();

 private:
  // A call of the trap stub, placed after the method's body.
  struct SlowPath {
    Label entry, rejoin;
    Site site;
    const Node* node;
    std::function<void(Label rejoin)> last_try = {};  // emits code that may yet avoid the trap
  };
  // The code of a loop's header, where it is short and would work anywhere.
  struct LoopTest {
    uint32_t start = 0, size = 0;
    Flag stays_if = Flag::always;
    const Block *stay = nullptr, *leave = nullptr;
  };
  struct JumpTable {
    Label start;
    List<Label> targets;
  };
  struct Case {
    int32_t key;
    Label target;
    double share;
  };
  // Large enough to get a 32-bit field, which is filled later.
  static constexpr uint32_t size_unknown = 1U << 28;

  // emit_flow.cpp: the frame, blocks, branches, traps and calls.
  void emit_block(const Block& block);
  void emit_node(const Node& node);
  void emit_prologue();
  void adjust_stack(bool entering);
  void finish_frame();
  // Grows whenever code is emitted that something else points at or into.
  size_t references() const { return a_.fixup_count() + code_.sites.size(); }
  bool comes_next(const Block& block) const;
  const Block& edge_to(const Block& successor);
  void align_loop(const Block& header);
  void jump_to(Flag flag, const Block& block);
  void go_to(const Block& block);
  void emit_branch(const Node& node);
  void emit_return(const Node& node);
  void emit_guard(const Node& node);
  void emit_call(const Node& node);
  void emit_answer_lookup(Reg klass, uint32_t selector, Label unknown);
  void add_site(Site site);
  void trap_now(const Node& node, std::span<Node* const> operands);
  void trap_if(Flag flag, const Node& node, std::span<Node* const> operands);
  SlowPath& slow_path(const Node& node, std::span<Node* const> operands);
  void define_from_rax(const Node& node);
  void remark(const Node& node, std::string_view prefix = "");

  // emit_switch.cpp
  void emit_multi_branch(const Node& node);
  void emit_case_test(Reg key, const Case& tested);
  void emit_search(Reg key, std::span<Case> cases, Label otherwise);
  void emit_table_jump(Reg key, std::span<const Case> cases, size_t span, Label otherwise);

  // emit_numbers.cpp
  Flag emit_test(const Node& node);
  Flag emit_float_test(ir::Cond cond, const Node* a, const Node* b);
  template <class Emit>
  void with_operand(const Node* value, Reg reg, bool wide, Emit&& emit);
  Reg operand_register(const Node* value);
  void emit_integer_binary(const Node& node);
  void emit_float_binary(const Node& node);
  void emit_shift(const Node& node);
  void emit_division(const Node& node);
  void emit_integer_unary(const Node& node);
  void emit_float_unary(const Node& node);
  void emit_fma(const Node& node);
  void emit_conversion(const Node& node);
  void emit_float_to_integer(const Node& node, Reg from, Reg to);
  void emit_three_way(const Node& node);
  void emit_select(const Node& node);

  // emit_memory.cpp
  Xbyak::RegExp address_of(const Node& access);
  void note_fault(Site site);
  void emit_load(const Node& node);
  void emit_store(const Node& node);
  void emit_probe(const Node& node);
  void emit_notification(const Node& node);
  void mark_card(const Node& store, const Xbyak::RegExp& address);
  void emit_fence(const Node& node);
  void emit_mirror(const Node& node);
  void emit_link(const Node& node);
  void emit_allocation(const Node& node);
  void emit_type_answer(const Node& node);
  void emit_store_check(const Node& node);
  void emit_store_check(const Node& node, const Klass& element);

  // emit_arrays.cpp
  void emit_mismatch(const Node& node);
  void emit_element_hash(const Node& node);
  void emit_byte_marks(const Node& node);
  void emit_short_fill(const Node& node);
  void emit_short_move(const Node& node);

  // emit_atomics.cpp
  void emit_atomic(const Node& node);

  // emit_extremes.cpp
  void emit_float_extreme(const Node& node);

  // emit_tally.cpp
  void emit_tally(const Node& node);

  const ir::Graph& graph_;
  Assembler& a_;
  const Stubs& stubs_;
  const Threads& threads_;
  const ThreadState& state_ = threads_.original_state;
  MachineCode& code_;
  std::vector<Remark>* remarks_;
  const Liveness liveness_;
  RegisterAllocator registers_;
  SiteWriter sites_;
  List<Label> labels_;  // by block
  List<bool> skipped_;
  List<LoopTest> loop_tests_;
  List<SlowPath> slow_paths_;
  List<JumpTable> jump_tables_;
  List<uint32_t> stack_adjustments_;                  // offsets of the instructions
  List<std::pair<uint32_t, uint32_t>> caller_words_;  // offsets of displacements, and the argument's word
  const Block* block_ = nullptr;
  struct {
    uint32_t offset;
    size_t references;
  } block_start_{};
  List<bool>& overlong_loops_;
  uint32_t loop_start_ = 0;  // of the latest loop, past any padding
  bool calls_ = false, loop_jumps_short_ = false;
};

}  // namespace mda::jit::x64
