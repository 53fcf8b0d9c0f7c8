// The Emitter's atomic updates of memory.
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

using namespace Xbyak::util;

void Emitter::emit_atomic(const Node& node) {
  // Its first three inputs are those of a store.
  Node store = node;
  store.op = ir::Op::store;
  store.in = node.in.first(3);
  const bool wide = ir::is_wide(node.type), compares = node.op == ir::Op::compare_exchange;
  const Xbyak::RegExp address = address_of(store);
  const Reg value = compares ? registers_.use(node.in[0]) : reg_rax;
  // No collection can come between the mark and the store, and marking needs rax.
  if (node.as<ir::Access>().card != ir::Card::none) mark_card(store, address);
  registers_.copy_to(reg_rax, compares ? node.in[3] : node.in[0]);
  if (node.op == ir::Op::exchange) {
    a_.xchg(a_.ptr[address], gpr(value, wide));
  } else {
    // One thread jumps over the prefix.
    a_.cmp(a_.byte[Assembler::low(&threads_.is_parallel())], 0);
    const uint32_t is_alone = a_.skip(Flag::e);
    a_.lock();
    a_.land(is_alone);
    compares ? a_.cmpxchg(a_.ptr[address], gpr(value, wide)) : a_.xadd(a_.ptr[address], gpr(value, wide));
  }
  define_from_rax(node);
}

}  // namespace mda::jit::x64
