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

constexpr bool in_range(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
constexpr uint32_t distance(Opcode from, Opcode to) { return static_cast<uint32_t>(to) - static_cast<uint32_t>(from); }

// The order in which opcodes come for each type.
inline constexpr Type opcode_types[] = {Type::i32, Type::i64, Type::f32, Type::f64, Type::ref};

struct LocalAccess {
  uint32_t slot = 0;
  Type type = Type::none;  // none if the instruction touches no local
  bool reads = false, writes = false;
};
LocalAccess local_access(const Instruction& instruction);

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
    const Opcode opcode = instruction.opcode;
    switch (opcode_info(opcode).record) {
      case Kind::jump: return visit(instruction.target());
      case Kind::branch: visit(instruction.target()); break;
      case Kind::ret:
        for (const uint32_t point : return_points_) visit(point);
        return;
      case Kind::multi_branch: {
        const Switch arms{instruction};
        visit(arms.default_target());
        for (uint32_t i = 0; i < arms.case_count(); ++i) visit(arms.target(i));
        return;
      }
      default:
        if (in_range(opcode, Opcode::ireturn, Opcode::return_) || opcode == Opcode::athrow) return;
    }
    visit(instruction.next());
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
  bool spread_from_handlers();
  uint64_t* row(List<uint64_t>& sets, uint32_t bci) const { return sets.data() + facts_[bci].index * words_; }

  const CodeAttribute& code_;
  size_t words_;
  List<Instruction> instructions_;
  List<Facts> facts_;
  List<uint32_t> return_points_;
  List<uint64_t> live_, live_in_handlers_, written_;
};

}  // namespace mda::jit::ir
