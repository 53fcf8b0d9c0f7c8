// Builds, sums and checks the tree of samples.
#include <mda/layout/cells.h>
#include <mda/layout/error.h>
#include <mda/profile/snapshot/cpu_samples.h>

namespace mda {

std::string_view name(Work work) {
  constexpr std::string_view names[] = {"java", "dispatch", "stub", "vm", "native", "compiler", "collector", "unknown"};
  return names[static_cast<size_t>(work)];
}

SampledMethod SampledMethod::standing_for(Work work) {
  return {{"", "[" + std::string{mda::name(work)} + "]", ""}, work};
}

uint64_t CpuSamples::total() const {
  uint64_t sum = 0;
  for (const SampleNode& node : nodes) sum = saturating_add(sum, node.samples);
  return sum;
}

std::vector<uint64_t> CpuSamples::subtree_totals() const {
  std::vector<uint64_t> totals(nodes.size());
  for (size_t i = nodes.size(); i-- > 0;) {
    totals[i] += nodes[i].samples;
    if (nodes[i].caller != SampleNode::no_caller) totals[nodes[i].caller] += totals[i];
  }
  return totals;
}

void CpuSamples::check() const {
  constexpr uint8_t highest_level = 4;
  constexpr uint64_t most_samples = uint64_t{1} << 53;  // a double, and so the HTML report, still counts them exactly
  bool is_sound = detail <= LeafDetail::guessed && total() <= most_samples && period_ns != 0u;
  for (const SampledMethod& method : methods) is_sound &= method.work <= Work::unknown;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const auto& [caller, frame, samples] = nodes[i];
    is_sound &= frame.method < methods.size() && frame.level.value_or(0) <= highest_level &&
                (caller == SampleNode::no_caller ? !frame.inlined : caller < i);
  }
  if (!is_sound) throw BadInput("the CPU samples are damaged");
}

size_t SampleTree::NodeHash::operator()(const SampleNode& node) const {
  const uint64_t place = uint64_t{node.frame.compile_id} << 16 | node.frame.bci.value_or(0);
  return static_cast<size_t>((uint64_t{node.caller} << 32 | node.frame.method) * 0x9e3779b97f4a7c15 + place);
}

uint32_t SampleTree::method(const SampledMethod& method) {
  const auto [entry, is_new] = methods_.try_emplace(method, static_cast<uint32_t>(methods_.size()));
  if (is_new) samples_.methods.push_back(method);
  return entry->second;
}

uint32_t SampleTree::node(uint32_t caller, const SampledFrame& frame) {
  const auto [entry, is_new] = nodes_.try_emplace({caller, frame}, static_cast<uint32_t>(nodes_.size()));
  if (is_new) samples_.nodes.push_back(entry->first);
  return entry->second;
}

void SampleTree::count(uint32_t node, uint64_t samples) {
  samples_.nodes[node].samples = saturating_add(samples_.nodes[node].samples, samples);
}

void SampleTree::add(std::span<const SampledFrame> outermost_first, uint64_t samples) {
  uint32_t at = SampleNode::no_caller;
  for (const SampledFrame& frame : outermost_first) at = node(at, frame);
  count(at, samples);
}

}  // namespace mda
