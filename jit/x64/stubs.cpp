// The hand-written code between C++ and compiled methods.
#include <mda/jit/profiling/inline_cache.h>
#include <mda/jit/profiling/method_profile.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/x64/assembler.h>
#include <mda/jit/x64/stubs.h>
#include <mda/layout/error.h>

namespace mda::jit::x64 {
namespace {

using namespace Xbyak::util;

Xbyak::RegExp saved(const Xbyak::Reg64& registers, Reg reg) { return registers + 8 * static_cast<size_t>(reg); }

constexpr size_t stubs_bytes = 4096;

// Knows where its code will lie.
struct StubAssembler : Assembler {
  explicit StubAssembler(const uint8_t* start) : origin(start) {}
  const uint8_t* address() const { return origin + offset(); }
  const uint8_t* origin;
};

const void* start_stub(StubAssembler& a) {
  a.align_to(16);
  return a.address();
}

const void* emit_entry(StubAssembler& a) {
  const Xbyak::Reg64 preserved[] = {rbx, rbp, r12, r13, r14, r15};
  constexpr uint32_t frame_bytes = 8 * (most_stack_arguments + 1);
  for (const auto& reg : preserved) a.push(reg);
  a.sub(rsp, frame_bytes);
  a.mov(rbx, rdi);
  a.mov(rcx, a.qword[rbx + offsetof(EntryArguments, stack_words)]);
  a.lea(rsi, a.ptr[rbx + offsetof(EntryArguments, stack)]);
  a.mov(rdi, rsp);
  a.rep();
  a.movsq();
  for (const ir::Type type : {ir::Type::i64, ir::Type::f64}) {
    ArgumentPlaces places;
    for (Reg reg = places.next(type); reg != no_reg; reg = places.next(type)) a.load_word(reg, saved(rbx, reg));
  }
  a.load_word(reg_rax, saved(rbx, reg_rax));
  a.call(a.qword[rax]);
  const void* returned = a.address();
  a.add(rsp, frame_bytes);
  for (size_t i = std::size(preserved); i-- > 0;) a.pop(preserved[i]);
  a.ret();
  return returned;
}

// Compiled code may call it with any alignment of the stack.
const void* emit_way_into_vm(StubAssembler& a, Handler handler) {
  const void* start = start_stub(a);
  a.sub(rsp, sizeof(SavedRegisters));
  for (Reg reg = 0; reg < reg_xmm15; ++reg) a.store_word(saved(rsp, reg), reg);
  a.add(a.qword[saved(rsp, reg_rsp)], sizeof(SavedRegisters));
  a.mov(rdi, rsp);
  a.mov(rbx, rsp);
  a.and_(rsp, static_cast<uint32_t>(-16));
  a.mov(rax, reinterpret_cast<uint64_t>(handler));
  a.call(rax);
  a.mov(rsp, rbx);
  a.test(rax, rax);
  a.move(reg_xmm15, reg_rax);
  for (Reg reg = 0; reg < reg_xmm15; ++reg)
    if (reg != reg_rsp) a.load_word(reg, saved(rsp, reg));
  a.load_word(reg_rsp, saved(rsp, reg_rsp));
  const uint32_t leaves = a.skip(Flag::ne);
  a.ret();
  a.land(leaves);
  a.vmovq(r11, xmm15);
  a.jmp(r11);
  return start;
}

// Goes on with the cache that is for this class in rax. rbx and rbp are free, since a call preserves no register.
void emit_cache_search(StubAssembler& a, Label miss, bool of_store) {
  const Label next = a.new_label(), search = a.new_label();
  a.mov(ebx, a.dword[rdi]);
  a.bind(search);
  a.cmp(ebx, a.dword[rax + offsetof(InlineCache, klass)]);
  if (of_store) {
    a.jump(Flag::ne, next);
    a.mov(ebp, a.dword[rsi]);
    a.cmp(ebp, a.dword[rax + offsetof(InlineCache, array_klass)]);
  }
  const uint32_t found = a.skip(Flag::e);
  a.bind(next);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, next)]);
  a.test(eax, eax);
  a.jump(Flag::ne, search);
  a.jump(Flag::always, miss);
  a.land(found);
}

void emit_count(StubAssembler& a, size_t cell, int step) {
  a.mov(r11d, a.dword[rax + cell]);
  a.own().add(a.qword[r11], static_cast<uint32_t>(step));
}

// Counts the class in r11 in its row, or else in `overflow`.
void emit_row_search(StubAssembler& a) {
  const Layout& layout = native_layout();
  const Label found = a.new_label();
  a.mov(r10d, a.dword[rax + offsetof(InlineCache, rows)]);
  for (uint32_t row = 0; row < layout.type_profile_width; ++row) {
    a.cmp(r11d, a.dword[r10]);
    a.lea(r10, a.ptr[r10 + layout.word_size]);
    a.jump(Flag::e, found);
    a.add(r10, layout.word_size);
  }
  a.mov(r10d, a.dword[rax + offsetof(InlineCache, overflow)]);
  a.bind(found);
  a.own().inc(a.qword[r10]);
}

const void* emit_dispatch(StubAssembler& a, Label miss, bool by_selector) {
  const void* start = start_stub(a);
  a.mov(r11d, a.dword[rdi]);
  a.mov(ebx, a.dword[rax + offsetof(InlineCache, lookup)]);
  if (by_selector) {
    a.cmp(ebx, a.dword[r11 + offsetof(Klass, answer_count)]);
    a.jump(Flag::ae, miss);
    a.mov(rbp, a.qword[r11 + offsetof(Klass, answers)]);
    a.mov(ebx, a.dword[rbp + rbx * 4]);
    a.test(ebx, ebx);
    a.jump(Flag::e, miss);
  } else {
    a.mov(ebx, a.dword[r11 + rbx]);
  }
  emit_row_search(a);
  a.mov(eax, ebx);
  a.jmp(a.qword[rax]);
  return start;
}

// A checkcast leaves its failures to the VM.
const void* emit_display_check(StubAssembler& a, Label miss, Label is_null) {
  const void* start = start_stub(a);
  a.test(rdi, rdi);
  a.jump(Flag::e, is_null);
  a.mov(r11d, a.dword[rdi]);
  a.mov(ebx, a.dword[rax + offsetof(InlineCache, lookup)]);
  a.mov(ebp, a.dword[r11 + rbx]);
  a.cmp(ebp, a.dword[rax + offsetof(InlineCache, wanted)]);
  a.mov(ebx, 1);
  const uint32_t passes = a.skip(Flag::e);
  a.mov(ebp, a.dword[rax + offsetof(InlineCache, all_failures)]);
  a.test(ebp, ebp);
  a.jump(Flag::e, miss);
  a.own().dec(a.qword[rbp]);
  a.xor_(ebx, ebx);
  a.land(passes);
  emit_row_search(a);
  a.mov(eax, ebx);
  a.ret();
  return start;
}

const void* emit_type_check(StubAssembler& a, Label miss, Label is_null, bool of_store) {
  const void* start = start_stub(a);
  a.test(rdi, rdi);
  a.jump(Flag::e, is_null);
  emit_cache_search(a, miss, of_store);
  emit_count(a, offsetof(InlineCache, counter), 1);
  emit_count(a, offsetof(InlineCache, failures), -1);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, result)]);
  a.ret();
  return start;
}

}  // namespace

Stubs::Stubs(CodeCache& cache, const Handlers& handlers) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    throw Unsupported("this processor lacks AVX2, BMI2 or FMA (x86-64-v3), which the generated code uses");
  StubAssembler a{cache.allocate(stubs_bytes)};
  enter = reinterpret_cast<decltype(enter)>(const_cast<uint8_t*>(a.address()));
  enter_returned = emit_entry(a);
  trap = emit_way_into_vm(a, handlers.trap);
  compile = emit_way_into_vm(a, handlers.compile);
  const Label miss = a.new_label();
  start_stub(a);
  a.bind(miss);
  cache_miss = emit_way_into_vm(a, handlers.cache_miss);

  same_receiver = start_stub(a);
  emit_cache_search(a, miss, false);
  any_receiver = a.address();
  emit_count(a, offsetof(InlineCache, counter), 1);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, result)]);
  a.jmp(a.qword[rax]);

  by_vtable = emit_dispatch(a, miss, false);
  by_selector = emit_dispatch(a, miss, true);

  const Label is_null = a.new_label();
  a.bind(is_null);
  a.mov(eax, a.dword[rax + offsetof(InlineCache, record_flags)]);
  a.or_(a.byte[rax], native_layout().null_seen_flag);
  a.xor_(eax, eax);
  a.ret();
  by_display = emit_display_check(a, miss, is_null);
  type_check = emit_type_check(a, miss, is_null, false);
  store_check = emit_type_check(a, miss, is_null, true);
  ensure(a.origin != nullptr && a.offset() <= stubs_bytes, "the stubs outgrew their room");
  cache.write(a.origin, a.finish(a.origin));
}

}  // namespace mda::jit::x64
