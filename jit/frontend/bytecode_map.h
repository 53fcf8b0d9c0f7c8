// A method's instructions, where its blocks start, and which locals are live where.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/runtime/objects/klass.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/error.h>

namespace mda::jit::ir {

// The bytecode breaks a rule of the JVM specification.
struct VerifyFailure : BadInput {
  VerifyFailure(uint32_t bci, std::string_view problem);
};

// Of a letter of StackEffect. A return address is kept as an int.
constexpr Type type_of_letter(char letter) {
  return letter == 'J'   ? Type::i64
         : letter == 'F' ? Type::f32
         : letter == 'D' ? Type::f64
         : letter == 'A' ? Type::ref
                         : Type::i32;
}

class BytecodeMap {
 public:
  // Throws BadInput.
  BytecodeMap(const JavaMethod& method, std::pmr::memory_resource* arena);

  const Instruction& at(uint32_t bci) const { return instructions_[facts_[bci].index]; }
  bool starts_block(uint32_t bci) const { return facts_[bci].starts_block; }
  bool has_handler(uint32_t bci) const { return facts_[bci].has_handler; }
  const Instruction& last_of_block(uint32_t bci) const;
  // Where subroutines return to. If there are any, locals are kept as untyped words.
  std::span<const uint32_t> return_points() const { return return_points_; }

  // Exception edges aside. A fall-through comes last.
  template <class Visit>
  void for_each_successor(const Instruction& instruction, Visit&& visit) const {
    for_each_target(instruction, visit);
    if (instruction.opcode == Opcode::ret) std::ranges::for_each(return_points_, std::ref(visit));
    if (falls_through(instruction.opcode)) visit(instruction.next());
  }

  // Bit sets of locals: those that may be read from `bci` on, and those that its handlers may read.
  using Locals = std::span<const uint64_t>;
  Locals live(uint32_t bci);
  Locals live_in_handlers(uint32_t bci);
  // Those written between a bci and the last branch back to it.
  Locals written_in_loop(uint32_t header);
  static bool contains(Locals set, uint32_t slot) { return (set[slot / 64] >> slot % 64 & 1) != 0; }

 private:
  struct Facts {
    uint16_t index = 0;
    uint16_t loop_end = 0;
    bool starts_instruction = false, starts_block = false, has_handler = false;
  };

  void mark_target(uint32_t from, uint32_t target);
  void read_handlers();
  void refuse_recursive_subroutines() const;
  void solve_liveness();
  std::pair<const Instruction*, bool> update_block(size_t last, List<uint64_t>& set);
  bool spread_from_handlers();
  void find_written_locals();
  uint64_t* row(List<uint64_t>& sets, uint32_t bci) const { return sets.data() + facts_[bci].index * words_; }

  const CodeAttribute& code_;
  size_t words_;
  List<Instruction> instructions_;
  List<Facts> facts_;
  List<uint32_t> return_points_;
  List<uint64_t> live_, live_in_handlers_, written_;
};

}  // namespace mda::jit::ir
