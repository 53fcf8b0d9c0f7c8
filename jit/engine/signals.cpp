// Ends the run on a signal, at a moment when the VM's tables are whole.
#include <mda/jit/engine/machine.h>
#include <mda/jit/engine/signals.h>

#include <sys/time.h>
#include <ucontext.h>

namespace mda::jit {
namespace {

volatile std::sig_atomic_t requested_signal = 0;

// The tables are whole only while compiled code runs or a native waits. Otherwise it asks again shortly.
void on_termination(int number, siginfo_t*, void* context) {
  constexpr int signal_status = 128;
  constexpr suseconds_t retry_microseconds = 200;
  if (number != SIGALRM && requested_signal == 0) requested_signal = number;
  Machine& machine = Machine::current();
  if (requested_signal == 0 || machine.has_exited) return;
  machine.interrupted =
      machine.cache.contains(static_cast<uintptr_t>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]));
  if (machine.interrupted || machine.runtime.state().blocked != 0)
    machine.runtime.exit(signal_status + requested_signal);
  const itimerval soon{.it_interval = {}, .it_value = {0, retry_microseconds}};
  setitimer(ITIMER_REAL, &soon, nullptr);
}

}  // namespace

TerminationSignals::TerminationSignals() {
  struct sigaction action {};
  action.sa_sigaction = on_termination;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGALRM}) {
    struct sigaction& earlier = earlier_.emplace_back(number, action).second;
    sigaction(number, nullptr, &earlier);
    // One that is ignored, as under nohup, stays so.
    if (earlier.sa_handler != SIG_IGN || number == SIGALRM) sigaction(number, &action, nullptr);
  }
}

TerminationSignals::~TerminationSignals() {
  const itimerval never{};
  if (requested_signal != 0) setitimer(ITIMER_REAL, &never, nullptr);
  for (const auto& [number, action] : earlier_) sigaction(number, &action, nullptr);
}

}  // namespace mda::jit
