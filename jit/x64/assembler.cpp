// Labels, moves and the constant pool.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/jit/x64/assembler.h>

namespace mda::jit::x64 {
namespace {

constexpr uint32_t unbound = UINT32_MAX;
constexpr size_t largest_code = size_t{32} << 20;

constexpr uint8_t mov_to_memory = 0x89, mov_from_memory = 0x8b;

uint8_t code_of(Flag flag) { return static_cast<uint8_t>(flag); }

// The REX prefix, opcode and ModRM byte of a 64-bit instruction.
uint64_t wide_instruction(uint8_t opcode, int mode, Reg reg, Reg other) {
  return static_cast<uint64_t>(0x48 | (reg >> 3) << 2 | other >> 3 | opcode << 8 |
                               (mode << 6 | (reg & 7) << 3 | (other & 7)) << 16);
}

}  // namespace

// Plain memory that is never executed. Only the pages that get written are ever backed.
Assembler::Assembler() : Assembler(std::make_unique_for_overwrite<uint8_t[]>(largest_code)) {}
Assembler::Assembler(std::unique_ptr<uint8_t[]> buffer)
    : CodeGenerator(largest_code, buffer.get()), buffer_(std::move(buffer)) {}

void Assembler::begin() {
  setSize(0);
  labels_.clear();
  fixups_.clear();
  short_jumps_.clear();
  calls_.clear();
  pool_.clear();
}

std::span<const uint8_t> Assembler::finish(const uint8_t* origin) {
  for (const auto& [at, label, absolute] : fixups_) {
    const uint32_t target = labels_[label.id];
    ensure(target != unbound, "code jumps to a label that was never bound");
    patch(at, absolute ? low_address(origin) + target : target - (at + 4));
  }
  for (const auto& [end, label] : short_jumps_) aim(end, labels_[label.id]);
  for (const auto& [at, target] : calls_) patch(at, low_address(target) - low_address(origin + at + 4));
  return {getCode(), getSize()};
}

Label Assembler::new_label() {
  labels_.push_back(unbound);
  return {static_cast<uint32_t>(labels_.size() - 1)};
}

void Assembler::jump(Flag flag, Label target) {
  if (const uint32_t bound = labels_[target.id]; bound != unbound && offset() + 2 - bound <= 128) {
    const uint32_t from = skip(flag);
    return rewrite(from - 1, static_cast<uint8_t>(bound - from), 1);
  }
  flag == Flag::always ? put(0xe9, 5) : put(0x800f | uint64_t{code_of(flag)} << 8, 6);
  fixups_.push_back({offset() - 4, target, false});
}

uint32_t Assembler::skip(Flag flag) {
  put(flag == Flag::always ? 0xeb : 0x70U | code_of(flag), 2);
  return offset();
}

void Assembler::aim(uint32_t skip, uint32_t target) {
  ensure(target - skip <= INT8_MAX, "a short jump does not reach its target");
  rewrite(skip - 1, target - skip, 1);
}

void Assembler::call_to(const void* target) {
  put(0xe8, 5);
  calls_.emplace_back(offset() - 4, target);
}

void Assembler::call_through_rax() { put(0x10ff, 2); }

void Assembler::count(const uint64_t* counter, int step) {
  constexpr uint64_t gs_prefix = 0x65, no_base_or_index = 0x25;
  put(gs_prefix | wide_instruction(0xff, 0, step > 0 ? 0 : 1, reg_rsp) << 8 | no_base_or_index << 32, 5);
  put(low_address(counter), 4);
}

void Assembler::access_frame(uint8_t opcode, Reg reg, uint32_t word) {
  constexpr uint64_t from_rsp = 0x24;
  const uint64_t displacement = uint64_t{8} * word;
  const bool is_short = displacement <= INT8_MAX;
  put(wide_instruction(opcode, is_short ? 1 : 2, reg, reg_rsp) | from_rsp << 24 | displacement << 32, is_short ? 5 : 8);
}

void Assembler::load_from_frame(Reg to, uint32_t word) {
  is_xmm(to) ? load_word(to, frame_word(word)) : access_frame(mov_from_memory, to, word);
}

void Assembler::store_in_frame(uint32_t word, Reg from) {
  is_xmm(from) ? store_word(frame_word(word), from) : access_frame(mov_to_memory, from, word);
}

void Assembler::move(Reg to, Reg from) {
  if (to == from) return;
  if (is_xmm(to) && is_xmm(from))
    vmovaps(xmm(to), xmm(from));
  else if (is_xmm(to))
    vmovq(xmm(to), Xbyak::Reg64{from});
  else if (is_xmm(from))
    vmovq(Xbyak::Reg64{to}, xmm(from));
  else
    put(wide_instruction(mov_to_memory, 3, from, to), 3);
}

void Assembler::load_word(Reg to, const Xbyak::RegExp& from) {
  if (is_xmm(to))
    vmovsd(xmm(to), qword[from]);
  else
    mov(gpr(to), qword[from]);
}

void Assembler::store_word(const Xbyak::RegExp& to, Reg from) {
  if (is_xmm(from))
    vmovsd(qword[to], xmm(from));
  else
    mov(qword[to], gpr(from));
}

void Assembler::load_constant(Reg to, ir::Type type, int64_t bits) {
  const uint64_t word = ir::is_wide(type) ? static_cast<uint64_t>(bits) : static_cast<uint32_t>(bits);
  if (to < 8 && word <= UINT32_MAX)
    put(static_cast<uint64_t>(0xb8 | to) | word << 8, 5);
  else if (!is_xmm(to))
    mov(gpr(to), word);
  else if (bits == 0)
    vxorps(xmm(to), xmm(to), xmm(to));
  else
    with_pooled(bits, [&](const Xbyak::Address& constant) { vmovsd(xmm(to), constant); });
}

void Assembler::set_al(Flag flag) {
  for (const int byte_code : {0x0f, 0x90 | code_of(flag), 0xc0}) db(byte_code);
}

void Assembler::conditional_move(Flag flag, const Xbyak::Reg& to, const Xbyak::Operand& from) {
  using Emit = void (CodeGenerator::*)(const Xbyak::Reg&, const Xbyak::Operand&);
  static constexpr Emit by_flag[] = {&Assembler::cmovo, &Assembler::cmovno, &Assembler::cmovb,  &Assembler::cmovae,
                                     &Assembler::cmove, &Assembler::cmovne, &Assembler::cmovbe, &Assembler::cmova,
                                     &Assembler::cmovs, &Assembler::cmovns, &Assembler::cmovp,  &Assembler::cmovnp,
                                     &Assembler::cmovl, &Assembler::cmovge, &Assembler::cmovle, &Assembler::cmovg};
  (this->*by_flag[code_of(flag)])(to, from);
}

Label Assembler::pooled(int64_t bits) {
  constexpr size_t entries_searched = 32;
  for (const auto& [known, label] : std::span{pool_}.last(std::min(pool_.size(), entries_searched)))
    if (known == bits) return label;
  return pool_.emplace_back(bits, new_label()).second;
}

void Assembler::emit_pool() {
  if (!pool_.empty()) align_to(8);
  for (const auto& [bits, label] : pool_) {
    bind(label);
    dq(static_cast<uint64_t>(bits));
  }
}

}  // namespace mda::jit::x64
