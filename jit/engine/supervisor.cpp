// Waits for the end of the run, and for requests from outside.
#include <mda/jit/engine/cpu_sampling.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/engine/supervisor.h>
#include <mda/jit/runtime/launch/launcher.h>
#include <mda/jit/runtime/natives/thread_dump.h>
#include <mda/profile/live_run/connection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/source.h>

#include <poll.h>

#include <cstdio>
#include <cstring>
#include <future>
#include <list>

namespace mda::jit {

namespace {

constexpr size_t most_answers = 8;  // at once

void answer(Machine& machine, const live_run::Connection& client) {
  live_run::Request request;
  const std::vector<uint8_t> bytes = client.receive(sizeof request);
  if (bytes.size() != sizeof request) return;
  std::memcpy(&request, bytes.data(), sizeof request);
  const auto observe = [&] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds{request.observe_ms};
    pollfd early_ends[] = {{machine.runtime.end_descriptor(), POLLIN, 0}, {client.descriptor(), POLLIN, 0}};
    for (;;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - std::chrono::steady_clock::now()).count();
      if (left <= 0 || poll(early_ends, std::size(early_ends), saturate<int>(left)) > 0) return;
    }
  };
  std::optional<CpuSamples> samples;
  if (request.sample_rate != 0) samples = sample_cpu(machine, request.sample_rate, observe);
  if (!samples) observe();
  Snapshot snapshot = take_snapshot(machine);
  if (request.sample_rate != 0 && !samples)
    snapshot.notes.push_back(std::string{unsampled_note} + "another reader was sampling.");
  snapshot.samples = std::move(samples);
  client.send(encode_snapshot(snapshot));
}

// Each on a thread of its own, so that signals are still heard. A failure stays in the future: it is the client's loss.
void start_answer(Machine& machine, const live_run::Connection& listener, std::list<std::future<void>>& answers) {
  answers.remove_if(
      [](const std::future<void>& each) { return each.wait_for(std::chrono::seconds{}) == std::future_status::ready; });
  std::optional<live_run::Connection> client = listener.accept();
  if (!client || answers.size() == most_answers) return;
  try {
    answers.push_back(std::async(
        std::launch::async, [&machine](live_run::Connection own) { answer(machine, own); },
        std::move(*client)));           // NOLINT(performance-unnecessary-value-param): it must close here
  } catch (const std::system_error&) {  // no thread can be had, which must not end the program
  }
}

}  // namespace

Exit supervise(Machine& machine, std::function<int()> main) {
  constexpr int signal_status = 128;
  if (threads().has_halted()) throw UsageError("a Vm runs only once");
  // They outlast the run, so that a second signal cannot cost the snapshot.
  if (machine.options.handle_signals) machine.signals.emplace();
  start_main_thread(std::move(main));

  const auto listener = machine.options.serves_snapshots ? live_run::Connection::listen() : std::nullopt;
  if (listener) live_run::announce(machine.command.value_or(""));
  std::list<std::future<void>> answers;
  pollfd sources[] = {{machine.runtime.end_descriptor(), POLLIN, 0},
                      {machine.signals ? machine.signals->descriptor() : -1, POLLIN, 0},
                      {listener ? listener->descriptor() : -1, POLLIN, 0}};
  const auto& [ended, signalled, asked] = sources;
  for (bool is_ending = false; ended.revents == 0;) {
    if (poll(sources, std::size(sources), -1) <= 0) continue;
    if (asked.revents != 0) start_answer(machine, *listener, answers);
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
