// The sampling loop, which holds two snapshots at a time.
#include <mda/profile/analysis/watch.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/source.h>
#include <mda/profile/support/task_status.h>

#include <thread>

namespace mda::analysis {

WatchEnd watch(Snapshot first, const std::function<std::optional<Snapshot>()>& read, const WatchOptions& options,
               const std::function<void(const Diff&)>& report) {
  Snapshot last = std::move(first);
  if (!options.methods.empty())
    select_methods(last, options.methods);  // a mistyped glob fails now, not after the pause
  for (uint64_t done = 0; done != options.count; ++done) {
    std::this_thread::sleep_for(options.interval);
    std::optional<Snapshot> next = read();
    if (!next || !is_same_process(*next, last)) return WatchEnd::process_ended;  // or its id has been given out again
    report(diff(last, *next, options.methods));
    last = std::move(*next);
  }
  return WatchEnd::count_reached;
}

WatchEnd watch(const std::string& pid, const WatchOptions& options, const std::function<void(const Diff&)>& report) {
  const SourceOptions& source = options.source;
  WatchOptions pauses = options;
  SourceOptions sampled = source;
  if (sampled.sample_rate != 0) sampled.sample_seconds = std::exchange(pauses.interval, {}).count();
  const auto read = [&]() -> std::optional<Snapshot> {
    try {
      return open_source(pid, sampled);
    } catch (const Error&) {
      // An ending process fails in many ways, but soon has no thread.
      std::this_thread::sleep_for(std::chrono::milliseconds{200});
      if (has_ended(static_cast<uint32_t>(std::stoul(pid)))) return std::nullopt;
      return open_source(pid, source);
    }
  };
  return watch(open_source(pid, source), read, pauses, report);
}

}  // namespace mda::analysis
