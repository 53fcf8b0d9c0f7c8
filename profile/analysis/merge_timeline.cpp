// Takes each input's events apart by compilation, and numbers what is kept in order of time.
#include <fmt/core.h>
#include <mda/layout/cells.h>
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/merge_timeline.h>

#include <algorithm>
#include <unordered_map>

namespace mda::analysis {

uint64_t MergedTimeline::Story::time_ns() const {
  if (compilation) return compilation->start_ns;
  return failures.empty() ? deoptimizations.front().time_ns : failures.front().time_ns;
}

// Every field, to order stories that begin at the same time.
std::string MergedTimeline::Story::text() const {
  std::string all = has_id ? "" : "?";
  if (const std::optional<Compilation>& c = compilation)
    all +=
        fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}\n", c->method.signature(), c->compiler, c->level, c->succeeded,
                    c->is_osr(), c->continuation ? c->continuation->cause_name() : "", c->entry_bci().value_or(0),
                    c->code_size, c->inlined_bytes, c->duration_ns, c->is_timed, c->has_inlined_bytes);
  for (const CompilationFailure& each : failures) all += fmt::format("{} {}\n", each.time_ns, each.message);
  for (const Deoptimization& each : deoptimizations)
    all += fmt::format("{} {} {} {} {} {} {}\n", each.time_ns, each.site.describe(), each.site.method.descriptor,
                       each.compiler, each.instruction, each.reason, each.action);
  return all;
}

bool MergedTimeline::Story::operator<(const Story& other) const {
  const std::pair ours{is_quiet(), time_ns()}, theirs{other.is_quiet(), other.time_ns()};
  return ours != theirs ? ours < theirs : text() < other.text();
}

void MergedTimeline::keep(Story story) {
  stories_.insert(std::move(story));
  if (stories_.size() <= capacity_) return;
  const Story last = std::move(stories_.extract(std::prev(stories_.end())).value());
  dropped_ =
      saturating_add(dropped_, last.compilation.has_value() + last.failures.size() + last.deoptimizations.size());
}

void MergedTimeline::add(const CompilerEvents& events, const StableNames& names) {
  start_epoch_ns_ = std::min(start_epoch_ns_, events.start_epoch_ns);
  dropped_ = saturating_add(dropped_, events.dropped);
  const auto place = [&](uint64_t& time_ns) { time_ns = saturating_add(events.start_epoch_ns, time_ns); };
  const auto rename = [&](MethodRef& method) { method.class_name = std::string{names.of(method.class_name)}; };

  std::unordered_map<uint32_t, Story> by_id;
  for (Compilation each : events.compilations) {
    place(each.start_ns);
    rename(each.method);
    Story& story = by_id[std::exchange(each.compile_id, 0)];
    if (story.compilation) keep(std::exchange(story, {}));  // the VM gave the id out again
    story.compilation = std::move(each);
  }
  for (CompilationFailure each : events.failures) {
    place(each.time_ns);
    const uint32_t id = std::exchange(each.compile_id, 0);
    by_id[id].failures.push_back(std::move(each));
  }
  for (Deoptimization each : events.deoptimizations) {
    place(each.time_ns);
    rename(each.site.method);
    if (const uint32_t id = std::exchange(each.compile_id, 0))
      by_id[id].deoptimizations.push_back(std::move(each));
    else
      keep({.deoptimizations = {std::move(each)}, .has_id = false});
  }
  for (auto& [id, story] : by_id) {
    std::ranges::stable_sort(story.failures, {}, &CompilationFailure::time_ns);
    std::ranges::stable_sort(story.deoptimizations, {}, &Deoptimization::time_ns);
    keep(std::move(story));
  }
}

CompilerEvents MergedTimeline::result() const {
  std::vector<const Story*> by_time;
  by_time.reserve(stories_.size());
  for (const Story& story : stories_) by_time.push_back(&story);
  std::ranges::stable_sort(by_time, {}, &Story::time_ns);

  CompilerEvents events;
  events.start_epoch_ns = start_epoch_ns_;
  events.dropped = dropped_;
  uint32_t last_id = 0;
  for (const Story* story : by_time) {
    const uint32_t id = story->has_id ? ++last_id : 0;
    const auto append = [&]<class Event>(std::vector<Event>& list, const Event& event, uint64_t Event::*time) {
      Event& copy = list.emplace_back(event);
      copy.compile_id = id;
      copy.*time -= start_epoch_ns_;
    };
    if (story->compilation) append(events.compilations, *story->compilation, &Compilation::start_ns);
    for (const CompilationFailure& each : story->failures) append(events.failures, each, &CompilationFailure::time_ns);
    for (const Deoptimization& each : story->deoptimizations)
      append(events.deoptimizations, each, &Deoptimization::time_ns);
  }
  std::ranges::stable_sort(events.failures, {}, &CompilationFailure::time_ns);
  std::ranges::stable_sort(events.deoptimizations, {}, &Deoptimization::time_ns);
  return events;
}

}  // namespace mda::analysis
