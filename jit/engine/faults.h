// Memory faults: the null checks that compiled code leaves to the processor, and real crashes.
#pragma once

#include <csignal>

namespace mda::jit {

class Machine;

// While one lives it has SIGSEGV and SIGBUS, and passes on to the earlier handlers all that is no null check.
class FaultHandler {
 public:
  explicit FaultHandler(Machine& machine);
  ~FaultHandler();
  FaultHandler(const FaultHandler&) = delete;
  FaultHandler& operator=(const FaultHandler&) = delete;

 private:
  static void on_fault(int number, siginfo_t* fault, void* context);
  bool resumes_as_trap(const siginfo_t& fault, ucontext_t& context) const;
  void report(const siginfo_t& fault, const ucontext_t& context) const;

  Machine& machine_;
  struct sigaction earlier_segv_ {
  }, earlier_bus_{};
};

}  // namespace mda::jit
