// Waits for the end of the run, and for requests from outside.
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/engine/supervisor.h>
#include <mda/jit/runtime/launch/launcher.h>
#include <mda/jit/runtime/natives/threads.h>

#include <poll.h>

#include <cstdio>

namespace mda::jit {

Exit supervise(Machine& machine, std::function<int()> main) {
  constexpr int signal_status = 128;
  if (threads().has_halted()) throw UsageError("a Vm runs only once");
  // They outlast the run, so that a second signal cannot cost the snapshot.
  if (machine.options.handle_signals) machine.signals.emplace();
  start_main_thread(std::move(main));

  pollfd sources[] = {{machine.runtime.end_descriptor(), POLLIN, 0},
                      {machine.signals ? machine.signals->descriptor() : -1, POLLIN, 0}};
  const auto& [ended, signalled] = sources;
  for (bool is_ending = false; ended.revents == 0;) {
    if (poll(sources, std::size(sources), -1) <= 0) continue;
    const int signal = signalled.revents != 0 ? machine.signals->take() : 0;
    if (signal == SIGQUIT) {
      std::fputs(thread_dump().c_str(), stdout);
      std::fflush(stdout);
    } else if (signal != 0 && !std::exchange(is_ending, true)) {
      shut_down(signal_status + signal);
    }
  }
  return machine.runtime.result();
}

}  // namespace mda::jit
