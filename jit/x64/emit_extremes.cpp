// The Emitter's Math.min and Math.max of floating point.
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

using namespace Xbyak::util;

// The processor's own answer is Java's unless the two compare equal, as -0.0 and 0.0 do, or one is NaN.
void Emitter::emit_float_extreme(const Node& node) {
  const bool wide = node.type == ir::Type::f64, is_min = node.op == ir::Op::float_min;
  const auto a = xmm(registers_.use(node.in[0])), b = xmm(registers_.use(node.in[1]));
  const auto compare = [&](const auto& x, const auto& y) { wide ? a_.vucomisd(x, y) : a_.vucomiss(x, y); };
  if (is_min)
    wide ? a_.vminsd(xmm15, a, b) : a_.vminss(xmm15, a, b);
  else
    wide ? a_.vmaxsd(xmm15, a, b) : a_.vmaxss(xmm15, a, b);
  compare(a, b);
  const uint32_t differ = a_.skip(Flag::ne);
  is_min ? a_.vorps(xmm15, a, b) : a_.vandps(xmm15, a, b);
  const uint32_t are_equal = a_.skip(Flag::np);
  a_.vmovaps(xmm15, a);
  compare(a, a);
  const uint32_t first_is_nan = a_.skip(Flag::p);
  a_.vmovaps(xmm15, b);
  for (const uint32_t done : {differ, are_equal, first_is_nan}) a_.land(done);
  a_.move(registers_.define(&node), reg_xmm15);
}

}  // namespace mda::jit::x64
