// Follows a running VM: a Diff for each interval.
#pragma once

#include <mda/profile/analysis/diff.h>
#include <mda/profile/source.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mda::analysis {

struct WatchOptions {
  std::chrono::duration<double> interval{2};
  std::optional<uint64_t> count = {};     // of intervals; else until the process ends
  std::vector<std::string> methods = {};  // globs
  SourceOptions source = {};              // for a process id. Unless its rate is 0, each interval is sampled
};

enum class WatchEnd : uint8_t { count_reached, process_ended };

// `read` takes a snapshot, and returns nothing once the process has ended. A Diff is valid only during `report`.
WatchEnd watch(Snapshot first, const std::function<std::optional<Snapshot>()>& read, const WatchOptions& options,
               const std::function<void(const Diff&)>& report);
// The same for a process id. Throws if the process cannot be read while it lives.
WatchEnd watch(const std::string& pid, const WatchOptions& options, const std::function<void(const Diff&)>& report);

}  // namespace mda::analysis
