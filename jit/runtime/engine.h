// All that the runtime asks of whatever runs bytecode.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <functional>

namespace mda::jit {

class Engine {
 public:
  virtual ~Engine() = default;

  // The first value of every JavaMethod::entry.
  virtual const void* compile_stub() = 0;

  // Runs exactly this method, whose class the caller has initialized. There is one element for each argument, the
  // receiver first: raw bits, with narrow kinds extended to 32. Of a narrow result only the low 32 bits count.
  // Throws JavaException.
  virtual uint64_t invoke(JavaMethod& method, std::span<const uint64_t> arguments) = 0;

  // Visits Java frames, inlined and native ones too, innermost first, until `visit` returns false.
  virtual void walk_stack(const std::function<bool(JavaMethod&, int bci)>& visit) = 0;

  // The program is ending, in whatever way. Its frames are still on the stack, and will never be returned to.
  virtual void on_exit() = 0;
};

}  // namespace mda::jit
