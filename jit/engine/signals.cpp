// Signals: a fault that stands in for a null check, and requests to end the run.
#include <mda/jit/engine/machine.h>

#include <sys/time.h>
#include <ucontext.h>

#include <csignal>

namespace mda::jit {
namespace {

volatile std::sig_atomic_t requested_signal = 0;

greg_t* registers_of(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

bool in_compiled_code(void* context) {
  return Machine::current().backend.cache().contains(static_cast<uintptr_t>(registers_of(context)[REG_RIP]));
}

// Makes it look as though the instruction had called the trap stub.
void on_fault(int number, siginfo_t*, void* context) {
  greg_t* registers = registers_of(context);
  auto site_address = static_cast<uint64_t>(registers[REG_RIP]) + 1;
  const Frame frame = in_compiled_code(context) ? Machine::current().table.frame_at(&site_address) : Frame{};
  if (!frame || !frame.site->faults) return void(std::signal(number, SIG_DFL));
  registers[REG_RSP] -= 8;
  *reinterpret_cast<uint64_t*>(registers[REG_RSP]) = site_address;
  registers[REG_RIP] = reinterpret_cast<greg_t>(Machine::current().backend.stubs().trap);
}

// The VM's tables are whole only while compiled code runs or a native waits. Otherwise it asks again shortly.
void on_termination(int number, siginfo_t*, void* context) {
  constexpr int signal_status = 128;
  constexpr suseconds_t retry_microseconds = 200;
  if (number != SIGALRM) requested_signal = number;
  if (requested_signal == 0) return;
  Machine& machine = Machine::current();
  machine.interrupted = in_compiled_code(context);
  if (machine.interrupted || machine.runtime.state().blocked != 0)
    machine.runtime.exit(signal_status + requested_signal);
  const itimerval soon{.it_interval = {}, .it_value = {0, retry_microseconds}};
  setitimer(ITIMER_REAL, &soon, nullptr);
}

void install(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_null_faults() { install(SIGSEGV, on_fault); }

void catch_termination_signals() {
  install(SIGALRM, on_termination);
  // One that is ignored, as under nohup, stays so.
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, SIG_IGN) != SIG_IGN) install(number, on_termination);
}

}  // namespace mda::jit
