// Asks for one snapshot, or for two to compare.
#include <fmt/core.h>
#include <mda/profile/live_run/client.h>
#include <mda/profile/snapshot/two_reads.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/task_status.h>

#include <thread>

namespace mda::live_run {
namespace {

constexpr uint32_t longest_pause_ms = 60'000;  // a collection of a huge heap may come first

// A tracer such as strace stops a thread all the time, but not for long.
bool stays_stopped(uint32_t pid) {
  constexpr int looks = 10;
  for (int look = 0; look < looks; ++look) {
    const std::optional<TaskStatus> status = task_status(proc_folder(pid));
    if (!status || (status->state != 'T' && status->state != 't')) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

Snapshot ask(const std::optional<Connection>& connection, uint32_t pid, const Request& request) {
  std::vector<uint8_t> answer;
  if (connection) {
    if (stays_stopped(pid))
      throw IoError(
          fmt::format("process {} is stopped, and mdarun answers only while it runs: let it go on first", pid));
    connection->set_patience(request.observe_ms + longest_pause_ms);
    connection->send({reinterpret_cast<const uint8_t*>(&request), sizeof request});
    answer = connection->receive(max_snapshot_size);
  }
  if (answer.empty())
    throw IoError(fmt::format("process {} gave no snapshot: it has ended, or is another user's", pid));
  Snapshot snapshot = with_context(fmt::format("process {}", pid), [&] { return decode_snapshot(answer); });
  snapshot.process.pid = pid;
  return snapshot;
}

}  // namespace

std::optional<Snapshot> read_run(uint32_t pid, uint32_t own_pid, const Request& request) {
  const std::optional<Connection> connection = Connection::open(pid, own_pid);
  if (!connection) return std::nullopt;
  Snapshot first = ask(connection, pid, {});
  if (request.observe_ms == 0) return first;

  Snapshot second = ask(Connection::open(pid, own_pid), pid, request);
  const auto key_of = [](const Method& method) { return method.signature() + ' ' + method.loader.value_or(""); };
  std::unordered_map<std::string, const Method*> earlier;
  for (const Method& method : first.methods) earlier.emplace(key_of(method), &method);
  for (Method& method : second.methods) method.recent = counts_between(second, earlier[key_of(method)], method);
  second.activity = activity_between(first, second);
  second.activity->interval_ms = saturate<uint64_t>(time_between_ms(first, second).value_or(request.observe_ms));
  second.health.warm = is_warm(second);
  return second;
}

}  // namespace mda::live_run
