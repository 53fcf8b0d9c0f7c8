// The Emitter's loops over arrays that are mostly short, so that a call would cost more than they do.
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

using namespace Xbyak::util;

// An array fills whole granules: the first ends with a word of elements, and each later one is a vector of them.
void Emitter::emit_mismatch(const Node& node) {
  static_assert(array_data_offset == 8 && array_granule == 16);
  const auto a = gpr(registers_.use(node.in[0])), b = gpr(registers_.use(node.in[1]));
  const auto size = gpr(registers_.use(node.in[2]));
  const auto at = gpr(registers_.temporary());
  const auto compare = [&](const Xbyak::Xmm& vector) {
    a_.vmovdqu(vector, a_.ptr[a + at + array_data_offset]);
    a_.vpcmpeqb(vector, vector, a_.ptr[b + at + array_data_offset]);
    a_.vpmovmskb(eax, vector);
  };
  const Label done = a_.new_label(), wide_step = a_.new_label(), narrow_step = a_.new_label();
  a_.mov(rax, a_.qword[a + array_data_offset]);
  a_.xor_(rax, a_.qword[b + array_data_offset]);
  a_.tzcnt(at, rax);
  a_.shr(at, 3);
  a_.test(rax, rax);
  a_.jump(Flag::ne, done);
  a_.cmp(at, size);
  a_.jump(Flag::ae, done);

  a_.cmp(size, 64);
  const uint32_t is_short = a_.skip(Flag::b);
  a_.bind(wide_step);
  compare(ymm15);
  a_.inc(eax);
  const uint32_t differs = a_.skip(Flag::ne);
  a_.add(at, 32);
  a_.lea(rax, a_.ptr[at + 32]);
  a_.cmp(rax, size);
  a_.jump(Flag::b, wide_step);
  a_.land(differs);
  a_.vzeroupper();
  a_.land(is_short);

  // Here, and after the loop above, at least one byte is left.
  a_.bind(narrow_step);
  compare(xmm15);
  a_.not_(eax);
  a_.tzcnt(eax, eax);
  a_.add(at, rax);
  a_.cmp(eax, 16);
  const uint32_t is_found = a_.skip(Flag::ne);
  a_.cmp(at, size);
  a_.jump(Flag::b, narrow_step);
  a_.land(is_found);
  a_.bind(done);
  a_.mov(rax, at);
  define_from_rax(node);
}

void Emitter::emit_element_hash(const Node& node) {
  const auto array = gpr(registers_.use(node.in[0])), count = gpr(registers_.use(node.in[1]), false);
  const auto index = gpr(registers_.temporary()), element = gpr(registers_.temporary(), false);
  const int size = ir::size_of(node.as<ir::Width>());
  const Xbyak::Address place =
      Xbyak::AddressFrame{static_cast<uint32_t>(8 * size)}[array + index * size + array_data_offset];
  registers_.copy_to(reg_rax, node.in[2]);
  a_.xor_(index.cvt32(), index.cvt32());
  a_.test(count, count);
  const uint32_t is_empty = a_.skip(Flag::e);
  const Label step = a_.new_label();
  a_.bind(step);
  if (size == 4)
    a_.mov(element, place);
  else
    node.in[3]->is_constant(-1) ? a_.movsx(element, place) : a_.movzx(element, place);
  a_.sub(element, eax);  // 31 * hash is 32 * hash - hash
  a_.shl(eax, 5);
  a_.add(eax, element);
  a_.inc(index.cvt32());
  a_.cmp(index.cvt32(), count);
  a_.jump(Flag::b, step);
  a_.land(is_empty);
  define_from_rax(node);
}

// It may read beyond the array, but not beyond the heap's addresses.
void Emitter::emit_byte_marks(const Node& node) {
  const auto array = gpr(registers_.use(node.in[0])), index = gpr(registers_.use(node.in[1]));
  const auto bytes = a_.ptr[array + index + array_data_offset];
  if (node.in.size() == 2) {
    a_.vmovdqu(xmm15, bytes);
  } else {
    a_.vmovd(xmm15, gpr(registers_.use(node.in[2])).cvt32());
    a_.vpbroadcastb(xmm15, xmm15);
    a_.vpcmpeqb(xmm15, xmm15, bytes);
  }
  a_.vpmovmskb(eax, xmm15);
  define_from_rax(node);
}

// From both ends, which may overlap.
void Emitter::emit_short_fill(const Node& node) {
  const auto use = [&](size_t input) { return gpr(registers_.use(node.in[input])); };
  const auto target = use(0), offset = use(1), size = use(2), pattern = use(3);
  const Label done = a_.new_label();
  a_.lea(rax, a_.ptr[target + offset + array_data_offset]);
  a_.vmovq(xmm15, pattern.cvt64());
  a_.vpunpcklqdq(xmm15, xmm15, xmm15);
  for (const size_t bytes : {32U, 16U, 8U, 4U, 2U, 1U}) {
    a_.cmp(size.cvt32(), static_cast<uint32_t>(bytes));
    const uint32_t is_shorter = a_.skip(Flag::b);
    for (const Xbyak::RegExp& end : {rax + size_t{0}, rax + size - bytes}) {
      if (bytes < 16) a_.mov(a_.ptr[end], pattern.changeBit(static_cast<int>(8 * bytes)));
      for (size_t at = 0; at + 16 <= bytes; at += 16) a_.vmovdqu(a_.ptr[end + at], xmm15);
    }
    if (bytes > 1) a_.jump(Flag::always, done);
    a_.land(is_shorter);
  }
  a_.bind(done);
}

// Loads both ends before it stores either, so the ranges may overlap, as may the ends.
void Emitter::emit_short_move(const Node& node) {
  const auto use = [&](size_t input) { return gpr(registers_.use(node.in[input])); };
  const auto source = use(0), source_offset = use(1), target = use(2), target_offset = use(3), size = use(4);
  const auto to = gpr(registers_.temporary()), head = gpr(registers_.temporary()), tail = gpr(registers_.temporary());
  const auto vector = xmm(registers_.temporary(ir::Type::f64));
  const Label done = a_.new_label();
  a_.lea(rax, a_.ptr[source + source_offset + array_data_offset]);
  a_.lea(to, a_.ptr[target + target_offset + array_data_offset]);
  for (const size_t bytes : {16U, 8U, 4U, 2U, 1U}) {
    a_.cmp(size.cvt32(), static_cast<uint32_t>(bytes));
    const uint32_t is_shorter = a_.skip(Flag::b);
    const auto from_head = a_.ptr[rax], from_tail = a_.ptr[rax + size - bytes];
    const auto to_head = a_.ptr[to], to_tail = a_.ptr[to + size - bytes];
    if (bytes == 16) {
      a_.vmovdqu(xmm15, from_head), a_.vmovdqu(vector, from_tail);
      a_.vmovdqu(to_head, xmm15), a_.vmovdqu(to_tail, vector);
    } else {
      const auto bits = static_cast<int>(8 * bytes);
      a_.mov(head.changeBit(bits), from_head), a_.mov(tail.changeBit(bits), from_tail);
      a_.mov(to_head, head.changeBit(bits)), a_.mov(to_tail, tail.changeBit(bits));
    }
    if (bytes > 1) a_.jump(Flag::always, done);
    a_.land(is_shorter);
  }
  a_.bind(done);
}

}  // namespace mda::jit::x64
