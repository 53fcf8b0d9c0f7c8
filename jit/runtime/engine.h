// All that the runtime asks of whatever runs bytecode.
#pragma once

#include <mda/jit/runtime/heap/heap.h>

namespace mda::jit {

class Engine {
 public:
  virtual ~Engine() = default;

  // The first value of every JavaMethod::entry.
  virtual const void* compile_stub() = 0;

  // Runs exactly this method, whose class the caller has initialized, and lets go of the VM's lock meanwhile. There is
  // one element for each argument, the receiver first: raw bits, with narrow kinds extended to 32. Of a narrow result
  // only the low 32 bits count. Throws JavaException.
  virtual uint64_t invoke(JavaMethod& method, std::span<const uint64_t> arguments) = 0;

  // These take the current thread, or one that is stopped.
  // Visits Java frames, inlined and native ones too, innermost first, until `visit` returns false.
  virtual void walk_stack(const JavaThread& thread, const std::function<bool(JavaMethod&, int bci)>& visit) = 0;
  virtual void scan_stack(const JavaThread& thread, const void* top, const HeapOwner::VisitWords& visit) = 0;

  // As HeapOwner has them.
  virtual std::vector<Object*> reach_running_code() = 0;
  virtual void drop_dead_code(const std::unordered_set<const Object*>& dead) = 0;
};

}  // namespace mda::jit
