// Labels, moves and the constant pool.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/jit/x64/assembler.h>

namespace mda::jit::x64 {
namespace {

constexpr uint32_t unbound = UINT32_MAX;
constexpr size_t largest_code = size_t{32} << 20;

uint8_t code_of(Flag flag) { return static_cast<uint8_t>(flag); }

}  // namespace

// Plain memory that is never executed. Only the pages that get written are ever backed.
Assembler::Assembler() : Assembler(std::make_unique_for_overwrite<uint8_t[]>(largest_code)) {}
Assembler::Assembler(std::unique_ptr<uint8_t[]> buffer)
    : CodeGenerator(largest_code, buffer.get()), buffer_(std::move(buffer)) {}

void Assembler::begin() {
  setSize(0);
  labels_.clear();
  fixups_.clear();
  calls_.clear();
  pool_.clear();
}

std::span<const uint8_t> Assembler::finish(const uint8_t* origin) {
  for (const auto& [at, label, absolute] : fixups_) {
    const uint32_t target = labels_[label.id];
    ensure(target != unbound, "code jumps to a label that was never bound");
    patch(at, absolute ? low_address(origin) + target : target - (at + 4));
  }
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
  if (flag != Flag::always) db(0x0f);
  db(flag == Flag::always ? 0xe9 : 0x80 | code_of(flag));
  fixups_.push_back({offset(), target, false});
  dd(0);
}

uint32_t Assembler::skip(Flag flag) {
  db(flag == Flag::always ? 0xeb : 0x70 | code_of(flag));
  db(0);
  return offset();
}

void Assembler::land(uint32_t skip) {
  ensure(offset() - skip <= INT8_MAX, "a short jump does not reach its target");
  rewrite(skip - 1, offset() - skip, 1);
}

void Assembler::call_to(const void* target) {
  db(0xe8);
  calls_.emplace_back(offset(), target);
  dd(0);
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
    mov(gpr(to), gpr(from));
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
  if (!is_xmm(to))
    mov(gpr(to), ir::is_wide(type) ? static_cast<uint64_t>(bits) : static_cast<uint32_t>(bits));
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
