// xbyak, with labels that cost no allocation, for code that will run at another address than it is written to.
#pragma once

#include <mda/jit/x64/registers.h>

#include <xbyak/xbyak.h>

#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace mda::jit::x64 {

// x86 condition codes. Each stands next to its negation.
enum class Flag : uint8_t { o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g, always };
constexpr Flag operator!(Flag flag) { return static_cast<Flag>(static_cast<int>(flag) ^ 1); }

struct Label {
  uint32_t id = UINT32_MAX;
};

inline Xbyak::Reg32e gpr(Reg reg, bool wide = true) { return Xbyak::Reg32e{reg, wide ? 64 : 32}; }
inline Xbyak::Xmm xmm(Reg reg) { return Xbyak::Xmm{reg - reg_xmm0}; }
inline bool fits_int32(int64_t value) { return value == static_cast<int32_t>(value); }
inline uint8_t rounding_mode(ir::Rounding rounding) {
  constexpr uint8_t ignore_inexact = 8;
  return static_cast<uint8_t>(rounding) | ignore_inexact;
}

class Assembler : public Xbyak::CodeGenerator {
 public:
  Assembler();

  void begin();
  // Resolves the labels and calls, for code that will be installed at `origin`.
  std::span<const uint8_t> finish(const uint8_t* origin);
  uint32_t offset() const { return static_cast<uint32_t>(getSize()); }

  size_t fixup_count() const { return fixups_.size() + short_jumps_.size(); }
  Label new_label();
  void bind(Label label) { labels_[label.id] = offset(); }
  void jump(Flag flag, Label target);
  // Forwards, by at most 127 bytes.
  void jump_short(Flag flag, Label target) { short_jumps_.emplace_back(skip(flag), target); }
  // Jumps over at most 127 bytes, to where land() is called with the result.
  uint32_t skip(Flag flag);
  void land(uint32_t skip) { aim(skip, offset()); }
  void call_to(const void* target);

  // Completes an instruction that ends in a 32-bit absolute address, or adds such an address as data.
  void point_at(Label label) { fixups_.push_back({offset() - 4, label, true}); }
  void patch(uint32_t at, uint32_t value) { rewrite(at, value, 4); }
  void align_to(uint32_t bytes) { nop((bytes - offset() % bytes) % bytes); }

  // Makes the next instruction's address one in the thread's copy of the Counters.
  Assembler& own() { return putSeg(gs), *this; }
  // Memory below 2 GiB.
  static Xbyak::RegExp low(const void* pointer) { return {reinterpret_cast<size_t>(pointer)}; }
  static Xbyak::RegExp frame_word(uint32_t index) { return Xbyak::util::rsp + size_t{8} * index; }

  // Adds 1 or -1 to the thread's copy of a counter.
  void count(const uint64_t* counter, int step);
  // Calls the code whose address is the first word of what rax points at.
  void call_through_rax();

  // None of these changes the flags.
  void move(Reg to, Reg from);
  void load_word(Reg to, const Xbyak::RegExp& from);
  void store_word(const Xbyak::RegExp& to, Reg from);
  void load_from_frame(Reg to, uint32_t word);
  void store_in_frame(uint32_t word, Reg from);
  void load_constant(Reg to, ir::Type type, int64_t bits);
  void set_al(Flag flag);
  void conditional_move(Flag flag, const Xbyak::Reg& to, const Xbyak::Operand& from);
  // Has `emit` write an instruction whose last operand is in the constant pool.
  template <class Emit>
  void with_pooled(int64_t bits, Emit&& emit) {
    emit(ptr[Xbyak::RegExp{size_t{0}}]);
    point_at(pooled(bits));
  }
  void emit_pool();

 private:
  struct Fixup {
    uint32_t at;
    Label label;
    bool absolute;
  };
  explicit Assembler(std::unique_ptr<uint8_t[]> buffer);
  void aim(uint32_t skip, uint32_t target);
  Label pooled(int64_t bits);
  // The instructions that make up most of first code are encoded here, which takes a fraction of xbyak's time.
  void put(uint64_t bytes, size_t count) {
    if (size_ + sizeof bytes > maxSize_) throw Xbyak::Error{Xbyak::ERR_CODE_IS_TOO_BIG};
    std::memcpy(top_ + size_, &bytes, sizeof bytes);
    size_ += count;
  }
  void access_frame(uint8_t opcode, Reg reg, uint32_t word);

  std::unique_ptr<uint8_t[]> buffer_;
  std::vector<uint32_t> labels_;
  std::vector<Fixup> fixups_;
  std::vector<std::pair<uint32_t, Label>> short_jumps_;  // by their ends
  std::vector<std::pair<uint32_t, const void*>> calls_;
  std::vector<std::pair<int64_t, Label>> pool_;
};

}  // namespace mda::jit::x64
