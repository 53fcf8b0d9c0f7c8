// The Emitter's count in the cache of a ClassTally.
#include <mda/jit/profiling/class_tally.h>
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

using namespace Xbyak::util;

// Clobbers the flags and one temporary. A class that is in no register passes through rax, so any number will do.
void Emitter::emit_tally(const Node& node) {
  const ClassTally::Cache& cache = node.as<ClassTally*>()->cache();
  const size_t start = low_address(node.as<ClassTally*>()->empty_slot());
  const Reg slot = registers_.temporary();
  const SlowPath miss = slow_path(node, node.in);
  const auto fetch = [&](const Node* klass) {
    const Reg reg = registers_.register_of(klass);
    if (reg == no_reg) registers_.copy_to(reg_rax, klass);
    return gpr(reg == no_reg ? reg_rax : reg, false);
  };

  const Xbyak::Reg32e hash = gpr(slot, false);
  uint32_t constant_part = 0;
  bool started = false;
  for (size_t i = 0; i < node.in.size(); ++i) {
    if (node.in[i]->is_constant()) {
      constant_part += static_cast<uint32_t>(node.in[i]->bits()) * ClassTally::multiplier(i);
      continue;
    }
    a_.imul(started ? gpr(reg_rax, false) : hash, fetch(node.in[i]), static_cast<int>(ClassTally::multiplier(i)));
    if (std::exchange(started, true)) a_.add(hash, eax);
  }
  if (!started)
    a_.mov(hash, constant_part);
  else if (constant_part != 0)
    a_.add(hash, constant_part);
  a_.shr(hash, ClassTally::hash_shift);
  a_.own().and_(hash, a_.dword[Assembler::low(&cache.offset_mask)]);
  a_.own().add(gpr(slot), a_.qword[Assembler::low(&cache.slots)]);

  for (size_t i = 0; i < node.in.size(); ++i) {
    const Xbyak::Address cached = a_.dword[gpr(slot) + start + ClassTally::classes_offset + sizeof(uint32_t) * i];
    if (node.in[i]->is_constant())
      a_.cmp(cached, static_cast<uint32_t>(node.in[i]->bits()));
    else
      a_.cmp(cached, fetch(node.in[i]));
    a_.jump(Flag::ne, miss.entry);
  }
  a_.inc(a_.qword[gpr(slot) + start]);
  a_.bind(miss.rejoin);
}

}  // namespace mda::jit::x64
