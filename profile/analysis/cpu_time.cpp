// Each sum is one pass over the tree of samples.
#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>

#include <array>
#include <map>

namespace mda::analysis {

std::string_view share_name(const CpuSamples& samples, const SampleNode& node) {
  constexpr std::string_view levels[] = {"interpreter", "level_1", "level_2", "level_3", "level_4"};
  const Work work = samples.method_of(node).work;
  if (work != Work::java) return name(work);
  // Compiled code with no level is the wrapper of a native method.
  return node.frame.level ? levels[*node.frame.level] : name(node.frame.compile_id == 0 ? work : Work::native);
}

bool is_callers_time(const CpuSamples& samples, const SampleNode& node) {
  return samples.method_of(node).work == Work::dispatch && node.caller != SampleNode::no_caller;
}

namespace {

const CpuSamples& required_samples(const Snapshot& snapshot) {
  if (!snapshot.samples) throw Unsupported("the source has no CPU samples");
  return *snapshot.samples;
}

}  // namespace

CpuTime::CpuTime(const Snapshot& snapshot, const OwnCode& own)
    : snapshot_(snapshot),
      samples_(required_samples(snapshot)),
      total_(samples_.total()),
      totals_(samples_.subtree_totals()),
      with_inlined_(samples_.nodes.size()),
      methods_(samples_.methods.size()),
      nodes_(methods_.size()),
      callees_(samples_.nodes.size()) {
  for (auto i = static_cast<uint32_t>(samples_.nodes.size()); i-- > 0;) {
    const SampleNode& node = samples_.nodes[i];
    nodes_[node.frame.method].push_back(i);
    with_inlined_[i] += node.samples;
    if (node.caller == SampleNode::no_caller) {
      if (samples_.method_of(node).work == Work::unknown) rootless_ += totals_[i];
      continue;
    }
    callees_[node.caller].push_back(i);
    if (node.frame.inlined) with_inlined_[node.caller] += with_inlined_[i];
  }
  match_profiles(snapshot);
  add_self_times(own);
  add_totals();
}

void CpuTime::match_profiles(const Snapshot& snapshot) {
  std::multimap<std::pair<std::string_view, std::string_view>, uint32_t> by_name;
  for (uint32_t i = 0; i < methods_.size(); ++i) {
    const SampledMethod& method = *(methods_[i].method = &samples_.methods[i]);
    if (method.work == Work::java)
      by_name.emplace(std::pair<std::string_view, std::string_view>{method.name, method.class_name}, i);
  }
  std::vector<uint32_t> matches(methods_.size());
  for (const Method& profile : snapshot.methods) {
    const auto [first, end] = by_name.equal_range({profile.name, profile.class_name});
    for (auto each = first; each != end; ++each) {
      const SampledMethod& method = samples_.methods[each->second];
      if (!method.descriptor.empty() && method.descriptor != profile.descriptor) continue;
      if (method.loader && profile.loader && method.loader != profile.loader) continue;
      sampled_.emplace(&profile, each->second);
      methods_[each->second].profile = ++matches[each->second] == 1 ? &profile : nullptr;
    }
  }
}

void CpuTime::add_self_times(const OwnCode& own) {
  constexpr size_t levels = 5;
  std::vector<std::array<std::pair<uint64_t, uint64_t>, levels>> by_level(methods_.size());
  std::vector<bool> is_own;
  for (const SampledMethod& method : samples_.methods) is_own.push_back(method.work == Work::java && own.holds(method));
  std::vector<MethodTime*> own_callers(samples_.nodes.size());
  for (size_t i = 0; i < samples_.nodes.size(); ++i) {
    const SampleNode& node = samples_.nodes[i];
    const bool is_dispatch = is_callers_time(samples_, node);
    const SampledFrame& frame = is_dispatch ? samples_.nodes[node.caller].frame : node.frame;
    methods_[frame.method].self += node.samples;
    if (is_dispatch) methods_[frame.method].dispatch += node.samples;
    if (frame.level) {
      by_level[frame.method][*frame.level].first += node.samples;
      by_level[frame.method][*frame.level].second += totals_[i];
    }
    if (is_own[node.frame.method])
      own_callers[i] = &methods_[node.frame.method];
    else if (node.caller != SampleNode::no_caller)
      own_callers[i] = own_callers[node.caller];
    if (own_callers[i]) own_callers[i]->with_libraries += node.samples;
  }
  for (size_t i = 0; i < methods_.size(); ++i)
    if (const auto most = std::ranges::max_element(by_level[i]); most->second != 0)
      methods_[i].level = static_cast<uint8_t>(most - by_level[i].begin());
}

void CpuTime::add_totals() {
  std::vector<uint32_t> depths(methods_.size());
  walk_samples(
      samples_,
      [&](uint32_t node) {
        const uint32_t method = samples_.nodes[node].frame.method;
        if (depths[method]++ == 0 && !is_callers_time(samples_, samples_.nodes[node]))
          methods_[method].total += totals_[node];
      },
      [&](uint32_t node) { --depths[samples_.nodes[node].frame.method]; });
}

double CpuTime::share(uint64_t samples) const {
  return total_ == 0 ? 0 : static_cast<double>(samples) / static_cast<double>(total_);
}

std::vector<TimeShare> CpuTime::shares() const {
  std::map<std::string_view, uint64_t> sums;
  for (const SampleNode& node : samples_.nodes)
    if (node.samples != 0) sums[share_name(samples_, node)] += node.samples;
  std::vector<TimeShare> shares;
  shares.reserve(sums.size());
  for (const auto& [name, samples] : sums) shares.push_back({name, samples});
  std::ranges::stable_sort(shares, std::greater{}, &TimeShare::samples);
  return shares;
}

std::vector<const MethodTime*> CpuTime::ranked(std::span<const std::string> globs) const {
  const auto matches = [](std::span<const std::string> some, const MethodTime* each) {
    return method_matches(some, each->method->class_name, each->method->name, each->method->descriptor);
  };
  std::vector<const MethodTime*> chosen;
  for (const MethodTime& each : methods_)
    if (each.total != 0 && matches(globs, &each)) chosen.push_back(&each);
  for (const std::string& glob : globs)  // a method that is profiled but took no time is no mistake
    if (std::ranges::none_of(chosen, [&](const MethodTime* each) { return matches({&glob, 1}, each); }))
      select_methods(snapshot_, {&glob, 1});
  std::ranges::sort(chosen, [](const MethodTime* a, const MethodTime* b) {
    return std::tie(b->self, b->total, *a->method) < std::tie(a->self, a->total, *b->method);
  });
  return chosen;
}

const MethodTime* CpuTime::of(const Method& method) const {
  const auto [first, end] = sampled_.equal_range(&method);
  const auto found = std::find_if(first, end, [&](auto& each) { return methods_[each.second].profile == &method; });
  return found == end ? nullptr : &methods_[found->second];
}

void CpuTime::put_hottest_first(std::vector<const Method*>& methods) const {
  std::ranges::stable_sort(methods, std::greater{}, [&](const Method* method) {
    const MethodTime* time = of(*method);
    return time ? std::pair{time->self, time->total} : std::pair<uint64_t, uint64_t>{};
  });
}

std::vector<uint32_t> CpuTime::nodes_of(const Method& method) const {
  std::vector<uint32_t> nodes;
  const auto [first, end] = sampled_.equal_range(&method);
  for (auto each = first; each != end; ++each)
    nodes.insert(nodes.end(), nodes_[each->second].begin(), nodes_[each->second].end());
  return nodes;
}

}  // namespace mda::analysis
