// Each vector has a temporary register, and rax counts the iterations.
#include <mda/jit/ir/vector_loop.h>
#include <mda/jit/x64/vector_emitter.h>

#include <bit>

namespace mda::jit::x64 {
namespace {

using namespace Xbyak::util;
using ir::Op;
using ir::VectorStep;
using ir::Width;
using Xbyak::Xmm;

constexpr uint32_t unrolled_vectors = 4;

uint8_t predicate_of(ir::Cond cond) {
  // By relation: the one that is false for NaN, and the one that is true.
  constexpr uint8_t predicates[][2] = {{0x00, 0x08}, {0x0c, 0x04}, {0x11, 0x19},
                                       {0x1d, 0x15}, {0x1e, 0x16}, {0x12, 0x1a}};
  return predicates[static_cast<size_t>(cond.relation)][cond.if_unordered ? 1 : 0];
}

class VectorEmitter {
 public:
  VectorEmitter(const Node& node, RegisterAllocator& registers, Assembler& assembler)
      : node_(node), loop_(*node.as<const ir::VectorLoop*>()), registers_(registers), a_(assembler) {}

  void run() {
    addresses_.resize(node_.in.size());
    for (const VectorStep& step : loop_.body)
      if (step.has_address()) addresses_[step.operand] = registers_.use(node_.in[step.operand]);
    const Reg last_start = registers_.temporary();
    if (loop_.has_masks) spare_ = registers_.temporary();
    for (uint32_t i = 0; i < loop_.vectors; ++i) vectors_[i] = registers_.temporary(ir::Type::f64);
    for (const VectorStep& step : loop_.before) emit_start(step);

    a_.xor_(eax, eax);
    if (loop_.aligned != nullptr) loop_.has_masks ? align_by_mask(last_start) : align_singly(last_start);
    registers_.copy_to(last_start, node_.in[0]);
    a_.sub(gpr(last_start), unrolled_vectors * loop_.lanes);
    emit_loop(last_start, unrolled_vectors, Lanes::all);
    a_.add(gpr(last_start), (unrolled_vectors - 1) * loop_.lanes);
    emit_loop(last_start, 1, Lanes::all);
    if (loop_.has_masks) {
      a_.add(gpr(last_start), loop_.lanes);
      a_.sub(gpr(last_start), rax);
      emit_masked(last_start);
    }

    for (const auto& [fold, counter] : loop_.tallies) {
      emit_fold(fold);
      a_.mov(eax, eax);
      a_.own().add(a_.qword[Assembler::low(counter)], rax);
    }
    if (loop_.fold) emit_fold(*loop_.fold);
    a_.vzeroupper();  // or the SSE instructions of C code would be slow
    if (!loop_.fold) return;
    const Reg result = registers_.define(&node_);
    ir::is_wide(node_.type) ? a_.move(result, reg_rax) : a_.mov(gpr(result, false), eax);
  }

 private:
  enum class Lanes : uint8_t { all, first, masked };

  static Xmm of_size(Reg reg, int bytes) {
    return Xmm{bytes == 64 ? Xmm::ZMM : bytes == 32 ? Xmm::YMM : Xmm::XMM, reg - reg_xmm0};
  }
  // Ints beside longs or doubles fill only half a register.
  Xmm sized(Reg reg, Width lane) const { return of_size(reg, loop_.bytes_of(lane)); }
  Xmm vector(uint8_t number, Width lane) const { return sized(vectors_[number], lane); }
  Xbyak::Ymm whole(uint8_t number) const { return Xbyak::Ymm{vectors_[number] - reg_xmm0}; }

  void align_singly(Reg last_start) {
    registers_.copy_to(last_start, node_.in[0]);
    a_.and_(gpr(last_start), loop_.lanes - 1);
    a_.dec(gpr(last_start));
    emit_loop(last_start, 1, Lanes::first);
  }

  void align_by_mask(Reg count) {
    registers_.copy_to(spare_, node_.in[0]);
    a_.mov(gpr(count), gpr(addresses_[loop_.aligned->operand]));
    a_.neg(gpr(count));
    a_.shr(gpr(count), std::countr_zero(static_cast<uint32_t>(ir::size_of(loop_.aligned->from))));
    a_.and_(gpr(count), loop_.lanes - 1);
    a_.cmp(gpr(count), gpr(spare_));
    a_.cmova(gpr(count), gpr(spare_));
    emit_masked(count);
    a_.mov(rax, gpr(count));
  }

  // Runs fewer iterations than there are lanes.
  void emit_masked(Reg count) {
    const Label done = a_.new_label();
    a_.mov(gpr(spare_), UINT64_MAX);
    a_.bzhi(gpr(spare_), gpr(spare_), gpr(count));
    a_.jump(Flag::e, done);
    a_.kmovq(k1, Xbyak::Reg64{spare_});
    emit_body(0, Lanes::masked);
    a_.bind(done);
  }

  void emit_loop(Reg last_start, uint32_t copies, Lanes lanes) {
    const Label again = a_.new_label(), done = a_.new_label();
    const uint32_t stride = lanes == Lanes::all ? loop_.lanes : 1;
    a_.cmp(rax, gpr(last_start));
    a_.jump(Flag::g, done);
    a_.align_to(32);
    a_.bind(again);
    for (uint32_t copy = 0; copy < copies; ++copy) emit_body(copy * stride, lanes);
    a_.add(rax, copies * stride);
    a_.cmp(rax, gpr(last_start));
    a_.jump(Flag::le, again);
    a_.bind(done);
  }

  void emit_body(uint32_t iterations_ahead, Lanes lanes) {
    for (const VectorStep& step : loop_.body)
      step.has_address() ? emit_access(step, iterations_ahead, lanes) : emit_computation(step, lanes);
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
    constexpr int64_t rising_bytes = 0x0706050403020100, eight_each = 0x0808080808080808;
    const Node* value = node_.in[step.operand];
    if (step.kind == VectorStep::Kind::first_lane) {
      registers_.copy_to(reg_rax, value);
      return a_.move(vectors_[step.to], reg_rax);
    }
    const Xmm to = vector(step.to, step.lane), scratch = sized(reg_xmm15, step.lane);
    registers_.copy_to(reg_xmm15, value);
    spread(to, xmm15, step.lane);
    if (step.kind != VectorStep::Kind::count) return;
    a_.with_pooled(rising_bytes, [&](const Xbyak::Address& bytes) { a_.vmovq(xmm15, bytes); });
    a_.with_pooled(rising_bytes + eight_each, [&](const Xbyak::Address& bytes) { a_.vmovhps(xmm15, xmm15, bytes); });
    a_.vpmovzxbd(scratch, xmm15);
    a_.vpaddd(to, to, scratch);
  }

  void emit_access(const VectorStep& step, uint32_t iterations_ahead, Lanes lanes) {
    const int size = ir::size_of(step.from);
    const auto start = gpr(addresses_[step.operand]);
    const Xbyak::Address elements = a_.ptr[start + rax * size + size_t{iterations_ahead} * static_cast<size_t>(size)];
    if (step.kind == VectorStep::Kind::store)
      return lanes == Lanes::first ? store_first_lane(elements, step)
                                   : store(lanes == Lanes::masked ? elements | k1 : elements, step);
    const Xmm all = vector(step.to, step.lane), to = lanes == Lanes::masked ? all | k1 | T_z : all;
    if (step.kind == VectorStep::Kind::load_spread) return spread(all, a_.ptr[start], step.lane);
    if (lanes == Lanes::first) return spread(to, elements, step.lane);
    if (!step.is_resized()) return move_lanes(to, elements, step.lane);
    if (step.from == Width::i8) return a_.vpmovsxbd(to, elements);
    step.from == Width::i16 ? a_.vpmovsxwd(to, elements) : a_.vpmovzxwd(to, elements);
  }

  // A mask has a bit for each lane of the instruction's size.
  template <class To, class From>
  void move_lanes(const To& to, const From& from, Width lane) {
    switch (loop_.has_masks ? ir::size_of(lane) : 0) {
      case 1: return a_.vmovdqu8(to, from);
      case 2: return a_.vmovdqu16(to, from);
      case 4: return a_.vmovdqu32(to, from);
      case 8: return a_.vmovdqu64(to, from);
      default: return a_.vmovdqu(to, from);
    }
  }

  void store(const Xbyak::Address& elements, const VectorStep& step) {
    const Xmm from = vector(step.in[0], step.lane);
    if (!step.is_resized()) return move_lanes(elements, from, step.lane);
    if (!loop_.has_masks) return store_packed(elements, step);
    step.from == Width::i8 ? a_.vpmovdb(elements, from) : a_.vpmovdw(elements, from);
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

  // What a lane beyond the mask computes matters only to a sum.
  void emit_computation(const VectorStep& step, Lanes lanes) {
    const bool is_masked = lanes == Lanes::masked && step.accumulates;
    const Xmm all = vector(step.to, step.lane), to = is_masked ? all | k1 : all, first = vector(step.in[0], step.from),
              second = vector(step.in[1], step.lane), scratch = sized(reg_xmm15, step.lane);
    const bool wide = ir::size_of(step.lane) == 8;
    if (step.is_test()) return emit_comparison(step, to, first, second);
    if (step.kind == VectorStep::Kind::blend)
      return emit_blend(to, first, second, vector(step.in[2], step.lane), scratch);
    switch (step.op) {
      case Op::convert: return emit_conversion(step, to, first);
      case Op::sqrt: return wide ? a_.vsqrtpd(to, first) : a_.vsqrtps(to, first);
      case Op::round: {
        const uint8_t mode = rounding_mode(static_cast<ir::Rounding>(step.operand));
        return loop_.has_masks ? a_.vrndscalepd(to, first, mode) : a_.vroundpd(to, first, mode);
      }
      // Of two zeros the processor takes the second, so both orders together give Java's sign.
      case Op::float_min:
        wide ? a_.vminpd(scratch, first, second) : a_.vminps(scratch, first, second);
        wide ? a_.vminpd(to, second, first) : a_.vminps(to, second, first);
        return a_.vorps(to, to, scratch);
      case Op::float_max:
        wide ? a_.vmaxpd(scratch, first, second) : a_.vmaxps(scratch, first, second);
        wide ? a_.vmaxpd(to, second, first) : a_.vmaxps(to, second, first);
        return a_.vandps(to, to, scratch);
      case Op::sar: return wide ? a_.vpsraq(to, first, step.operand) : a_.vpsrad(to, first, step.operand);
      case Op::shr: return wide ? a_.vpsrlq(to, first, step.operand) : a_.vpsrld(to, first, step.operand);
      case Op::shl:
        if (ir::size_of(step.lane) == 2) return a_.vpsllw(to, first, step.operand);
        return wide ? a_.vpsllq(to, first, step.operand) : a_.vpslld(to, first, step.operand);
      case Op::rotate_left: {
        const auto back = static_cast<uint8_t>((wide ? 64 : 32) - step.operand);
        wide ? a_.vpsrlq(scratch, first, back) : a_.vpsrld(scratch, first, back);
        wide ? a_.vpsllq(to, first, step.operand) : a_.vpslld(to, first, step.operand);
        return a_.vorps(to, to, scratch);
      }
      case Op::fma:
        a_.vmovaps(scratch, vector(step.in[2], step.lane));
        wide ? a_.vfmadd231pd(scratch, first, second) : a_.vfmadd231ps(scratch, first, second);
        return a_.vmovaps(to, scratch);
      default: return emit_binary(step, to, first, second);
    }
  }

  void emit_comparison(const VectorStep& step, const Xmm& to, const Xmm& a, const Xmm& b) {
    const bool wide = ir::size_of(step.lane) == 8;
    const auto compare = [&](const auto& result) {
      if (step.kind == VectorStep::Kind::float_test)
        return wide ? a_.vcmppd(result, a, b, predicate_of(step.cond))
                    : a_.vcmpps(result, a, b, predicate_of(step.cond));
      if (step.kind == VectorStep::Kind::equal) return wide ? a_.vpcmpeqq(result, a, b) : a_.vpcmpeqd(result, a, b);
      wide ? a_.vpcmpgtq(result, a, b) : a_.vpcmpgtd(result, a, b);
    };
    if (!loop_.has_masks) return compare(to);
    compare(k2);
    wide ? a_.vpmovm2q(to, k2) : a_.vpmovm2d(to, k2);
  }

  void emit_blend(const Xmm& to, const Xmm& outcomes, const Xmm& if_set, const Xmm& if_clear, const Xmm& scratch) {
    constexpr uint8_t second_if_first_else_third = 0xca;
    if (!loop_.has_masks) return a_.vpblendvb(to, if_clear, if_set, outcomes);
    a_.vmovaps(scratch, outcomes);
    a_.vpternlogd(scratch, if_set, if_clear, second_if_first_else_third);
    a_.vmovaps(to, scratch);
  }

  void emit_conversion(const VectorStep& step, const Xmm& to, const Xmm& from) {
    if (step.from != Width::i32) return step.lane == Width::f64 ? a_.vcvtps2pd(to, from) : a_.vcvtpd2ps(to, from);
    if (step.lane == Width::i64) return a_.vpmovsxdq(to, from);
    step.lane == Width::f64 ? a_.vcvtdq2pd(to, from) : a_.vcvtdq2ps(to, from);
  }

  void emit_binary(const VectorStep& step, const Xmm& to, const Xmm& a, const Xmm& b) {
    if (step.kind == VectorStep::Kind::minimum) return a_.vpminsd(to, a, b);
    if (step.kind == VectorStep::Kind::maximum) return a_.vpmaxsd(to, a, b);
    // The forms for floats serve both instruction sets, and take a mask.
    const bool wide = ir::size_of(step.lane) == 8;
    if (step.op == Op::bit_and) return wide ? a_.vandpd(to, a, b) : a_.vandps(to, a, b);
    if (step.op == Op::bit_or) return wide ? a_.vorpd(to, a, b) : a_.vorps(to, a, b);
    if (step.op == Op::bit_xor) return wide ? a_.vxorpd(to, a, b) : a_.vxorps(to, a, b);
    const bool adds = step.op == Op::add, multiplies = step.op == Op::mul, divides = step.op == Op::div;
    switch (step.lane) {
      case Width::i8: return adds ? a_.vpaddb(to, a, b) : a_.vpsubb(to, a, b);
      case Width::i32: return adds ? a_.vpaddd(to, a, b) : multiplies ? a_.vpmulld(to, a, b) : a_.vpsubd(to, a, b);
      case Width::i64: return adds ? a_.vpaddq(to, a, b) : multiplies ? a_.vpmullq(to, a, b) : a_.vpsubq(to, a, b);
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
    for (int bytes = loop_.bytes_of(fold.lane) / 2; bytes >= ir::size_of(fold.lane); bytes /= 2) {
      const Xmm low = of_size(vectors_[fold.to], bytes);
      if (bytes == 32)
        a_.vextracti64x4(ymm15, Xbyak::Zmm{low.getIdx()}, 1);
      else if (bytes == 16)
        a_.vextracti128(xmm15, whole(fold.to), 1);
      else
        a_.vpsrldq(xmm15, low, static_cast<uint8_t>(bytes));
      emit_binary(fold, low, low, of_size(reg_xmm15, bytes));
    }
    a_.move(reg_rax, vectors_[fold.to]);
  }

  const Node& node_;
  const ir::VectorLoop& loop_;
  RegisterAllocator& registers_;
  Assembler& a_;
  std::vector<Reg> addresses_;  // by input
  Reg spare_ = no_reg;
  std::array<Reg, ir::most_vectors> vectors_{};
};

}  // namespace

void emit_vector_loop(const Node& node, RegisterAllocator& registers, Assembler& assembler) {
  VectorEmitter{node, registers, assembler}.run();
}

}  // namespace mda::jit::x64
