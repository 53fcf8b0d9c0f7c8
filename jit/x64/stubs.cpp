// The hand-written code between C++ and compiled methods.
#include <mda/jit/ir/method_profile.h>
#include <mda/jit/x64/assembler.h>
#include <mda/jit/x64/stubs.h>

namespace mda::jit::x64 {
namespace {

using namespace Xbyak::util;
using ir::InlineCache;

Xbyak::RegExp saved(const Xbyak::Reg64& registers, Reg reg) { return registers + 8 * static_cast<size_t>(reg); }

const void* start_stub(Assembler& a) {
  a.align_to(16);
  return a.address();
}

const void* emit_entry(Assembler& a) {
  const Xbyak::Reg64 preserved[] = {rbx, rbp, r12, r13, r14, r15};
  constexpr uint32_t kFrameBytes = 8 * (kMostStackArguments + 1);
  for (const auto& reg : preserved) a.push(reg);
  a.sub(rsp, kFrameBytes);
  a.mov(rbx, rdi);
  a.mov(rcx, a.qword[rbx + offsetof(EntryArguments, stack_words)]);
  a.lea(rsi, a.ptr[rbx + offsetof(EntryArguments, stack)]);
  a.mov(rdi, rsp);
  a.rep();
  a.movsq();
  for (const ir::Type type : {ir::Type::i64, ir::Type::f64}) {
    ArgumentPlaces places;
    for (Reg reg = places.next(type); reg != kNoReg; reg = places.next(type)) a.load_word(reg, saved(rbx, reg));
  }
  a.load_word(kRax, saved(rbx, kRax));
  a.call(a.qword[rax]);
  const void* returned = a.address();
  a.add(rsp, kFrameBytes);
  for (size_t i = std::size(preserved); i-- > 0;) a.pop(preserved[i]);
  a.ret();
  return returned;
}

// Compiled code may call it with any alignment of the stack.
const void* emit_way_into_vm(Assembler& a, Handler handler) {
  const void* start = start_stub(a);
  a.sub(rsp, sizeof(SavedRegisters));
  for (Reg reg = 0; reg < kXmm15; ++reg) a.store_word(saved(rsp, reg), reg);
  a.add(a.qword[saved(rsp, kRsp)], sizeof(SavedRegisters));
  a.mov(rdi, rsp);
  a.mov(rbx, rsp);
  a.and_(rsp, static_cast<uint32_t>(-16));
  a.mov(rax, reinterpret_cast<uint64_t>(handler));
  a.call(rax);
  a.mov(rsp, rbx);
  a.test(rax, rax);
  a.move(kXmm15, kRax);
  for (Reg reg = 0; reg < kXmm15; ++reg)
    if (reg != kRsp) a.load_word(reg, saved(rsp, reg));
  a.load_word(kRsp, saved(rsp, kRsp));
  const uint32_t leaves = a.skip(Flag::ne);
  a.ret();
  a.land(leaves);
  a.vmovq(r11, xmm15);
  a.jmp(r11);
  return start;
}

void emit_class_test(Assembler& a, const Xbyak::Reg64& object, size_t expected, Label miss) {
  a.mov(r11d, a.dword[object]);
  a.cmp(r11d, a.dword[rax + expected]);
  a.jump(Flag::ne, miss);
}

void emit_count(Assembler& a, size_t cell, int step) {
  a.mov(r11d, a.dword[rax + cell]);
  a.add(a.qword[r11], static_cast<uint32_t>(step));
}

const void* emit_type_check(Assembler& a, Label miss, bool of_store) {
  const void* start = start_stub(a);
  a.test(rdi, rdi);
  const uint32_t is_null = a.skip(Flag::e);
  emit_class_test(a, rdi, offsetof(InlineCache, klass), miss);
  if (of_store) emit_class_test(a, rsi, offsetof(InlineCache, array_klass), miss);
  emit_count(a, offsetof(InlineCache, counter), 1);
  emit_count(a, offsetof(InlineCache, failures), -1);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, result)]);
  a.ret();
  a.land(is_null);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, record_flags)]);
  a.or_(a.byte[rax], ir::native_layout().null_seen_flag);
  a.xor_(eax, eax);
  a.ret();
  return start;
}

}  // namespace

Stubs::Stubs(Assembler& a, CodeCache& cache, const Handlers& handlers) {
  a.begin(cache.next());
  enter = reinterpret_cast<decltype(enter)>(const_cast<uint8_t*>(a.address()));
  enter_returned = emit_entry(a);
  trap = emit_way_into_vm(a, handlers.trap);
  compile = emit_way_into_vm(a, handlers.compile);
  const Label miss = a.new_label();
  start_stub(a);
  a.bind(miss);
  cache_miss = emit_way_into_vm(a, handlers.cache_miss);

  same_receiver = start_stub(a);
  emit_class_test(a, rdi, offsetof(InlineCache, klass), miss);
  any_receiver = a.address();
  emit_count(a, offsetof(InlineCache, counter), 1);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, result)]);
  a.jmp(a.qword[rax]);

  type_check = emit_type_check(a, miss, false);
  store_check = emit_type_check(a, miss, true);
  cache.install(a.finish());
}

}  // namespace mda::jit::x64
