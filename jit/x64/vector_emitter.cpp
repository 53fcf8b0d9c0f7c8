// Each vector has a temporary register, and rax counts the iterations.
#include <mda/jit/ir/vector_loop.h>
#include <mda/jit/x64/vector_emitter.h>

namespace mda::jit::x64 {
namespace {

using namespace Xbyak::util;
using ir::Op;
using ir::VectorStep;
using ir::Width;
using Xbyak::Xmm;

constexpr uint32_t unrolled_vectors = 4;
constexpr int half_vector_bytes = ir::vector_bytes / 2;

class VectorEmitter {
 public:
  VectorEmitter(const Node& node, RegisterAllocator& registers, Assembler& assembler)
      : node_(node), loop_(*node.as<const ir::VectorLoop*>()), registers_(registers), a_(assembler) {}

  void run() {
    addresses_.resize(node_.in.size());
    for (const VectorStep& step : loop_.body)
      if (step.has_address()) addresses_[step.operand] = registers_.use(node_.in[step.operand]);
    const Reg last_start = registers_.temporary();
    for (uint32_t i = 0; i < loop_.vectors; ++i) vectors_[i] = registers_.temporary(ir::Type::f64);
    for (const VectorStep& step : loop_.before) emit_start(step);

    a_.xor_(eax, eax);
    if (loop_.starts_singly) {
      registers_.copy_to(last_start, node_.in[0]);
      a_.and_(gpr(last_start), loop_.lanes - 1);
      a_.dec(gpr(last_start));
      emit_loop(last_start, 1, 1);
    }
    registers_.copy_to(last_start, node_.in[0]);
    a_.sub(gpr(last_start), unrolled_vectors * loop_.lanes);
    emit_loop(last_start, unrolled_vectors, loop_.lanes);
    a_.add(gpr(last_start), (unrolled_vectors - 1) * loop_.lanes);
    emit_loop(last_start, 1, loop_.lanes);

    if (loop_.fold) emit_fold(*loop_.fold);
    a_.vzeroupper();  // or the SSE instructions of C code would be slow
    if (!loop_.fold) return;
    const Reg result = registers_.define(&node_);
    ir::is_wide(node_.type) ? a_.move(result, reg_rax) : a_.mov(gpr(result, false), eax);
  }

 private:
  // Ints beside longs or doubles fill only half a register.
  Xmm sized(Reg reg, Width lane) const {
    const bool is_whole = static_cast<int>(loop_.lanes) * ir::size_of(lane) == ir::vector_bytes;
    return is_whole ? Xmm{Xbyak::Operand::YMM, reg - reg_xmm0} : xmm(reg);
  }
  Xmm vector(uint8_t number, Width lane) const { return sized(vectors_[number], lane); }
  Xbyak::Ymm whole(uint8_t number) const { return Xbyak::Ymm{vectors_[number] - reg_xmm0}; }

  void emit_loop(Reg last_start, uint32_t copies, uint32_t lanes) {
    const Label again = a_.new_label(), done = a_.new_label();
    a_.cmp(rax, gpr(last_start));
    a_.jump(Flag::g, done);
    a_.align_to(32);
    a_.bind(again);
    for (uint32_t copy = 0; copy < copies; ++copy)
      for (const VectorStep& step : loop_.body)
        step.has_address() ? emit_access(step, copy * lanes, lanes == 1) : emit_computation(step);
    a_.add(rax, copies * lanes);
    a_.cmp(rax, gpr(last_start));
    a_.jump(Flag::le, again);
    a_.bind(done);
  }

  void spread(const Xmm& to, const Xbyak::Operand& from, Width lane) {
    switch (ir::size_of(lane)) {
      case 1: return a_.vpbroadcastb(to, from);
      case 2: return a_.vpbroadcastw(to, from);
      case 4: return a_.vpbroadcastd(to, from);
      default: return a_.vpbroadcastq(to, from);
    }
  }

  void emit_start(const VectorStep& step) {
    constexpr int64_t rising_bytes = 0x0706050403020100;
    const Node* value = node_.in[step.operand];
    if (step.kind == VectorStep::Kind::first_lane) {
      registers_.copy_to(reg_rax, value);
      return a_.move(vectors_[step.to], reg_rax);
    }
    const Xmm to = vector(step.to, step.lane), scratch = sized(reg_xmm15, step.lane);
    registers_.copy_to(reg_xmm15, value);
    spread(to, xmm15, step.lane);
    if (step.kind != VectorStep::Kind::count) return;
    a_.with_pooled(rising_bytes, [&](const Xbyak::Address& bytes) { a_.vpmovzxbd(scratch, bytes); });
    a_.vpaddd(to, to, scratch);
  }

  void emit_access(const VectorStep& step, uint32_t iterations_ahead, bool is_single) {
    const int size = ir::size_of(step.from);
    const auto start = gpr(addresses_[step.operand]);
    const Xbyak::Address elements = a_.ptr[start + rax * size + size_t{iterations_ahead} * static_cast<size_t>(size)];
    if (step.kind == VectorStep::Kind::store && is_single) return store_first_lane(elements, step);
    if (step.kind == VectorStep::Kind::store)
      return step.is_resized() ? store_packed(elements, step) : a_.vmovdqu(elements, vector(step.in[0], step.lane));
    const Xmm to = vector(step.to, step.lane);
    if (step.kind == VectorStep::Kind::load_spread) return spread(to, a_.ptr[start], step.lane);
    if (is_single) return spread(to, elements, step.lane);
    if (!step.is_resized()) return a_.vmovdqu(to, elements);
    if (step.from == Width::i8) return a_.vpmovsxbd(to, elements);
    step.from == Width::i16 ? a_.vpmovsxwd(to, elements) : a_.vpmovzxwd(to, elements);
  }

  void store_first_lane(const Xbyak::Address& element, const VectorStep& step) {
    const Xmm from = xmm(vectors_[step.in[0]]);
    switch (ir::size_of(step.lane)) {
      case 1: return a_.vpextrb(element, from, 0);
      case 2: return a_.vpextrw(element, from, 0);
      case 4: return a_.vmovss(element, from);
      default: return a_.vmovsd(element, from);
    }
  }

  // Stores the low bytes or shorts of eight ints. A shuffle works within each half of a register.
  void store_packed(const Xbyak::Address& elements, const VectorStep& step) {
    constexpr int64_t low_bytes = 0x0c080400, low_shorts = 0x0d0c090805040100;
    constexpr uint8_t first_of_each_half = 0b1000, first_and_third = 0b1000;
    const bool of_bytes = step.from == Width::i8;
    a_.with_pooled(of_bytes ? low_bytes : low_shorts, [&](const auto& picks) { a_.vpbroadcastq(ymm15, picks); });
    a_.vpshufb(ymm15, whole(step.in[0]), ymm15);
    a_.vpermq(ymm15, ymm15, first_of_each_half);
    if (!of_bytes) return a_.vmovdqu(elements, xmm15);
    a_.vpshufd(xmm15, xmm15, first_and_third);
    a_.vmovq(elements, xmm15);
  }

  void emit_computation(const VectorStep& step) {
    const Xmm to = vector(step.to, step.lane), first = vector(step.in[0], step.from),
              second = vector(step.in[1], step.lane);
    const bool wide = ir::size_of(step.lane) == 8;
    switch (step.op) {
      case Op::convert: return emit_conversion(step, to, first);
      case Op::sqrt: return wide ? a_.vsqrtpd(to, first) : a_.vsqrtps(to, first);
      case Op::sar: return a_.vpsrad(to, first, step.operand);
      case Op::shr: return wide ? a_.vpsrlq(to, first, step.operand) : a_.vpsrld(to, first, step.operand);
      case Op::shl:
        if (ir::size_of(step.lane) == 2) return a_.vpsllw(to, first, step.operand);
        return wide ? a_.vpsllq(to, first, step.operand) : a_.vpslld(to, first, step.operand);
      case Op::fma:
        a_.vmovaps(ymm15, whole(step.in[2]));
        wide ? a_.vfmadd231pd(ymm15, first, second) : a_.vfmadd231ps(sized(reg_xmm15, step.lane), first, second);
        return a_.vmovaps(whole(step.to), ymm15);
      default: return emit_binary(step, to, first, second);
    }
  }

  void emit_conversion(const VectorStep& step, const Xmm& to, const Xmm& from) {
    if (step.from != Width::i32) return step.lane == Width::f64 ? a_.vcvtps2pd(to, from) : a_.vcvtpd2ps(to, from);
    if (step.lane == Width::i64) return a_.vpmovsxdq(to, from);
    step.lane == Width::f64 ? a_.vcvtdq2pd(to, from) : a_.vcvtdq2ps(to, from);
  }

  void emit_binary(const VectorStep& step, const Xmm& to, const Xmm& a, const Xmm& b) {
    if (step.kind == VectorStep::Kind::minimum) return a_.vpminsd(to, a, b);
    if (step.kind == VectorStep::Kind::maximum) return a_.vpmaxsd(to, a, b);
    if (step.op == Op::bit_and) return a_.vpand(to, a, b);
    if (step.op == Op::bit_or) return a_.vpor(to, a, b);
    if (step.op == Op::bit_xor) return a_.vpxor(to, a, b);
    const bool adds = step.op == Op::add, multiplies = step.op == Op::mul, divides = step.op == Op::div;
    switch (step.lane) {
      case Width::i8: return adds ? a_.vpaddb(to, a, b) : a_.vpsubb(to, a, b);
      case Width::i32: return adds ? a_.vpaddd(to, a, b) : multiplies ? a_.vpmulld(to, a, b) : a_.vpsubd(to, a, b);
      case Width::i64: return adds ? a_.vpaddq(to, a, b) : a_.vpsubq(to, a, b);
      case Width::f32:
        if (multiplies || divides) return multiplies ? a_.vmulps(to, a, b) : a_.vdivps(to, a, b);
        return adds ? a_.vaddps(to, a, b) : a_.vsubps(to, a, b);
      case Width::f64:
        if (multiplies || divides) return multiplies ? a_.vmulpd(to, a, b) : a_.vdivpd(to, a, b);
        return adds ? a_.vaddpd(to, a, b) : a_.vsubpd(to, a, b);
      default: return adds ? a_.vpaddw(to, a, b) : multiplies ? a_.vpmullw(to, a, b) : a_.vpsubw(to, a, b);
    }
  }

  // Halves the vector until one lane is left, and leaves that in rax.
  void emit_fold(const VectorStep& fold) {
    const int size = ir::size_of(fold.lane);
    const Xmm low = xmm(vectors_[fold.to]);
    for (int bytes = static_cast<int>(loop_.lanes) * size / 2; bytes >= size; bytes /= 2) {
      if (bytes == half_vector_bytes)
        a_.vextracti128(xmm15, whole(fold.to), 1);
      else
        a_.vpsrldq(xmm15, low, static_cast<uint8_t>(bytes));
      emit_binary(fold, low, low, xmm15);
    }
    a_.move(reg_rax, vectors_[fold.to]);
  }

  const Node& node_;
  const ir::VectorLoop& loop_;
  RegisterAllocator& registers_;
  Assembler& a_;
  std::vector<Reg> addresses_;  // by input
  std::array<Reg, ir::most_vectors> vectors_{};
};

}  // namespace

void emit_vector_loop(const Node& node, RegisterAllocator& registers, Assembler& assembler) {
  VectorEmitter{node, registers, assembler}.run();
}

}  // namespace mda::jit::x64
