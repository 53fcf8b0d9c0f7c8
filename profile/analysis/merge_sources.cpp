// A sum cannot give an input back, so it is begun again if it took one that a later input outdates.
#include <fmt/core.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/merge_sources.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda::analysis {
namespace {

// Which source is the latest of each process.
class LatestSources {
 public:
  // Returns the source that this one outdates, or that is itself outdated; none for a new process.
  std::optional<size_t> add(size_t source, const Snapshot& snapshot) {
    Moment moment{source, {}};
    moment.header.process = snapshot.process;
    moment.header.taken_ms = snapshot.taken_ms;
    moment.header.uptime_ms = snapshot.uptime_ms;
    for (Moment& known : latest_) {
      if (!is_same_process(known.header, snapshot)) continue;
      if (time_between_ms(known.header, snapshot) > 0) std::swap(known, moment);
      return moment.source;
    }
    latest_.push_back(std::move(moment));
    return std::nullopt;
  }

 private:
  struct Moment {
    size_t source;
    Snapshot header;  // with no methods
  };
  std::vector<Moment> latest_;
};

}  // namespace

Snapshot merge_sources(std::span<const double> weights, const std::function<Snapshot(size_t)>& open) {
  std::optional<Merger> merger{std::in_place};
  LatestSources latest;
  std::vector<bool> is_outdated(weights.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    const Snapshot snapshot = open(i);
    const std::optional<size_t> outdated = latest.add(i, snapshot);
    if (outdated) is_outdated[*outdated] = true;
    if (outdated && *outdated != i) merger.reset();
    if (merger && !outdated) merger->add(snapshot, weights[i]);
  }
  if (!merger) {
    merger.emplace();
    for (size_t i = 0; i < weights.size(); ++i)
      if (!is_outdated[i]) merger->add(open(i), weights[i]);
  }
  Snapshot merged = merger->result();
  if (const auto count = static_cast<uint64_t>(std::count(is_outdated.begin(), is_outdated.end(), true)))
    merged.notes.push_back(fmt::format("Each process is counted once, by its latest snapshot: {} left out.",
                                       counted(count, "other was", "others were")));
  return merged;
}

}  // namespace mda::analysis
