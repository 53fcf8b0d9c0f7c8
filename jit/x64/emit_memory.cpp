// The Emitter's loads, stores, probes, allocation and type tests.
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/heap/heap.h>
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

using namespace Xbyak::util;
using ir::Op;
using ir::Width;

Xbyak::RegExp Emitter::address_of(const Node& access) {
  Xbyak::RegExp registers;
  int64_t displacement = access.as<ir::Access>().offset;
  int scale = 1;
  for (const Node* part : access.address()) {
    const bool folds = part->is_constant() && part->bits() >= 0 && fits_int32(part->bits()) &&
                       fits_int32(displacement + part->bits() * scale);
    if (folds)
      displacement += part->bits() * scale;
    else
      registers = registers + gpr(registers_.use(part)) * scale;
    scale = access.as<ir::Access>().scale;
  }
  return registers + static_cast<size_t>(displacement);
}

// For the instruction that comes next.
void Emitter::note_fault(Site site) {
  site.faults = true;
  add_site(site);
  ++code_.sites.back().offset;
}

void Emitter::emit_load(const Node& node) {
  const Xbyak::RegExp address = address_of(node);
  const Site site = node.site != nullptr ? sites_.describe(node) : Site{};
  const Reg result = registers_.define(&node);
  if (node.site != nullptr) note_fault(site);
  if (node.as<ir::Access>().per_thread) a_.own();
  switch (node.as<ir::Access>().width) {
    case Width::i8:
      if (node.as<ir::Access>().is_unsigned) return a_.movzx(gpr(result, false), a_.byte[address]);
      return a_.movsx(gpr(result, false), a_.byte[address]);
    case Width::i16: return a_.movsx(gpr(result, false), a_.word[address]);
    case Width::u16: return a_.movzx(gpr(result, false), a_.word[address]);
    case Width::i32: return a_.mov(gpr(result, false), a_.dword[address]);
    case Width::f32: return a_.vmovss(xmm(result), a_.dword[address]);
    default: return a_.load_word(result, address);
  }
}

void Emitter::emit_store(const Node& node) {
  const Node* value = node.in[0];
  const Xbyak::RegExp address = address_of(node);
  const bool is_immediate = value->is_constant() && fits_int32(value->bits());
  const Reg from = is_immediate ? no_reg : registers_.use(value);
  if (node.site != nullptr) note_fault(sites_.describe(node));
  const int bits = 8 * ir::size_of(node.as<ir::Access>().width);
  const Xbyak::Address to = Xbyak::AddressFrame{static_cast<uint32_t>(bits)}[address];
  if (node.as<ir::Access>().per_thread) a_.own();
  if (is_immediate)
    a_.mov(to, static_cast<uint64_t>(bits < 32 ? value->bits() & ((1 << bits) - 1) : value->bits()));
  else if (!is_xmm(from))
    a_.mov(to, gpr(from).changeBit(bits));
  else
    bits == 32 ? a_.vmovss(to, xmm(from)) : a_.vmovsd(to, xmm(from));
  if (node.as<ir::Access>().card != ir::Card::none && !value->is_constant()) mark_card(node, address);
}

// The table lies below 4 GiB, so an address of 32 bits finds the card whatever the heap's higher bits are.
void Emitter::mark_card(const Node& store, const Xbyak::RegExp& address) {
  const Node* base = store.address()[0];
  if (base->is_constant(0)) return;
  // Unsafe reaches a static field through null.
  const bool may_be_static = store.as<ir::Access>().alias == ir::Alias::any && !base->is_constant() && !base->non_null;
  if (may_be_static) a_.test(gpr(registers_.use(base)), gpr(registers_.use(base)));
  const uint32_t is_static = may_be_static ? a_.skip(Flag::e) : 0;
  if (store.as<ir::Access>().card == ir::Card::of_object && !base->is_constant()) {
    a_.rorx(rax, gpr(registers_.use(base)), CardTable::shift);
  } else {
    a_.lea(rax, a_.ptr[address]);
    a_.shr(rax, CardTable::shift);
  }
  const auto distance =
      static_cast<int32_t>(reinterpret_cast<uintptr_t>(card_table.dirty) - (card_table.heap_start >> CardTable::shift));
  a_.mov(a_.byte[eax + static_cast<size_t>(int64_t{distance})], 1);
  if (may_be_static) a_.land(is_static);
}

void Emitter::emit_fence(const Node& node) {
  constexpr size_t clear_of_the_frame = 64;
  if (node.as<ir::Fence>() == ir::Fence::for_compiler) return;
  a_.cmp(a_.byte[Assembler::low(&threads_.is_parallel())], 0);
  const uint32_t is_alone = a_.skip(Flag::e);
  a_.lock();
  a_.add(a_.dword[rsp - clear_of_the_frame], 0);
  a_.land(is_alone);
}

void Emitter::emit_mirror(const Node& node) {
  a_.mov(rax, a_.qword[gpr(registers_.use(node.in[0])) + offsetof(Klass, mirror)]);
  a_.test(rax, rax);
  trap_if(Flag::e, node, node.in);
  define_from_rax(node);
}

// One add to memory, which clobbers the flags and no register.
void Emitter::emit_probe(const Node& node) {
  const ir::Probe& probe = node.as<ir::Probe>();
  if (node.in.empty()) return a_.count(probe.counter, probe.step);
  const Reg amount = registers_.use(node.in[0]);
  a_.own().add(a_.qword[Assembler::low(probe.counter)], gpr(amount));
}

void Emitter::emit_notification(const Node& node) {
  const ir::Notification& when = node.as<ir::Notification>();
  a_.count(when.counter, 1);
  if (when.comes_early) {
    a_.own().mov(eax, a_.dword[Assembler::low(when.counter)]);
    a_.blsr(eax, eax);
    a_.test(eax, when.period - 1);
  } else {
    a_.own().test(a_.dword[Assembler::low(when.counter)], when.period - 1);
  }
  trap_if(Flag::e, node, node.in);
}

void Emitter::emit_link(const Node& node) {
  a_.mov(rax, a_.qword[Assembler::low(node.as<ir::LinkSlot>().word)]);
  a_.test(rax, rax);
  trap_if(Flag::e, node, {});
  define_from_rax(node);
}

// Bumps a pointer through memory that is zeroed already.
void Emitter::emit_allocation(const Node& node) {
  constexpr int64_t longest_inline = 4096;
  const Klass* klass = node.as<Klass*>();
  const Node* length = node.op == Op::new_array ? node.in[0] : nullptr;
  const bool size_is_known = length == nullptr || (length->is_constant() && klass != nullptr);
  const bool has_dimensions = length != nullptr && length->type == ir::Type::i64;
  if (graph_.allocates_in_vm || (klass != nullptr && klass->has_finalizer) || has_dimensions ||
      (length != nullptr && size_is_known && (length->bits() < 0 || length->bits() > longest_inline))) {
    trap_now(node, node.in);
    return define_from_rax(node);
  }

  const Reg count = size_is_known ? no_reg : registers_.use(length);
  const Reg linked = klass == nullptr ? registers_.use(node.in.back()) : no_reg;
  const auto end = gpr(registers_.temporary());
  const SlowPath refill = slow_path(node, node.in);
  a_.own().mov(rax, a_.qword[Assembler::low(&state_.allocation_top)]);
  if (klass == nullptr && length == nullptr) {
    a_.mov(end.cvt32(), a_.dword[gpr(linked) + offsetof(Klass, inline_size)]);
    a_.add(end, rax);
  } else if (size_is_known) {
    a_.lea(end, a_.ptr[rax + (length != nullptr ? array_size(*klass, static_cast<int32_t>(length->bits()))
                                                : klass->instance_size)]);
  } else {
    // A negative length reads as one too large to fit.
    if (klass == nullptr) {
      a_.movzx(end.cvt32(), a_.byte[gpr(linked) + offsetof(Klass, element_size_log2)]);
      a_.shlx(end, gpr(count), end);
    }
    const Xbyak::RegExp elements = klass != nullptr ? gpr(count) * (1 << klass->element_size_log2) : end * 1;
    a_.lea(end, a_.ptr[elements + (array_data_offset + array_granule - 1)]);
    a_.and_(end, static_cast<uint32_t>(-array_granule));
    a_.add(end, rax);
  }
  a_.own().cmp(end, a_.qword[Assembler::low(&state_.allocation_end)]);
  a_.jump(Flag::a, refill.entry);
  a_.own().mov(a_.qword[Assembler::low(&state_.allocation_top)], end);
  // The next buffer comes into the cache while this one is filled, so that zeroing it does not wait for memory.
  if (graph_.kind != CodeKind::first) a_.prefetchw(a_.ptr[end + ThreadState::most_buffer_bytes]);
  klass != nullptr ? a_.mov(a_.dword[rax], low_address(klass)) : a_.mov(a_.dword[rax], gpr(linked, false));
  if (count != no_reg)
    a_.mov(a_.dword[rax + array_length_offset], gpr(count, false));
  else if (length != nullptr)
    a_.mov(a_.dword[rax + array_length_offset], static_cast<uint64_t>(length->bits()));
  a_.bind(refill.rejoin);
  define_from_rax(node);
}

void Emitter::emit_type_answer(const Node& node) {
  const Reg klass = registers_.use(node.in[0]);
  const SlowPath ask = slow_path(node, node.in);
  emit_answer_lookup(klass, selector_of(*node.as<Klass*>()), ask.entry);
  a_.bind(ask.rejoin);
  define_from_rax(node);
}

void Emitter::emit_store_check(const Node& node, const Klass& element) {
  const auto object = gpr(registers_.use(node.in[1]));
  const SlowPath& fails = slow_path(node, node.in);
  a_.test(object, object);
  const uint32_t is_null = a_.skip(Flag::e);
  a_.mov(eax, a_.dword[object]);
  a_.cmp(a_.dword[rax + element.check_offset], low_address(&element));
  a_.jump(Flag::ne, fails.entry);
  a_.land(is_null);
  a_.bind(fails.rejoin);
}

// Tries Object[], null, the display, then the recorded answers. Where the element class has no place in displays, its
// offset of 0 reads a small number, which is no class.
void Emitter::emit_store_check(const Node& node) {
  const Klass* element =
      node.in[0]->is_constant() ? from_address<Klass>(static_cast<uint64_t>(node.in[0]->bits()))->element : nullptr;
  if (element != nullptr && element->check_offset != 0) return emit_store_check(node, *element);
  const auto array = gpr(registers_.use(node.in[0])), object = gpr(registers_.use(node.in[1]));
  const auto value = gpr(registers_.temporary());
  const Reg scratch = registers_.temporary();
  SlowPath& ask = slow_path(node, node.in);
  a_.cmp(array.cvt32(), low_address(node.as<Klass*>()));
  const uint32_t takes_any = a_.skip(Flag::e);
  a_.test(object, object);
  const uint32_t is_null = a_.skip(Flag::e);
  a_.mov(value.cvt32(), a_.dword[object]);
  a_.mov(eax, a_.dword[array + offsetof(Klass, element)]);
  a_.mov(gpr(scratch, false), a_.dword[rax + offsetof(Klass, check_offset)]);
  a_.cmp(eax, a_.dword[value + gpr(scratch)]);
  a_.jump(Flag::ne, ask.entry);
  for (const uint32_t passed : {takes_any, is_null}) a_.land(passed);
  a_.bind(ask.rejoin);
  ask.last_try = [this, value, scratch](Label passed) {
    a_.mov(eax, a_.dword[rax + offsetof(Klass, selector)]);
    a_.cmp(eax, a_.dword[value + offsetof(Klass, answer_count)]);
    const uint32_t unknown = a_.skip(Flag::ae);
    a_.mov(gpr(scratch), a_.qword[value + offsetof(Klass, answers)]);
    a_.cmp(a_.dword[gpr(scratch) + rax * 4], Klass::yes);
    a_.jump(Flag::e, passed);
    a_.land(unknown);
  };
}

}  // namespace mda::jit::x64
