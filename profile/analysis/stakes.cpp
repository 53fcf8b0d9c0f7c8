// Finds a place's frames in the tree of samples, and adds up the part of their time that the place can answer for.
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/snapshot/description.h>

#include <cmath>
#include <set>

namespace mda::analysis {
namespace {

constexpr double hot_share = 0.005;
constexpr uint64_t long_loop = 32;  // iterations for each invocation, beside which the call is nothing

}  // namespace

void Stake::add(uint32_t node, uint64_t more) {
  if (more != 0) parts.push_back({node, more});
  samples += more;
}

Stakes::Stakes(const Snapshot& snapshot, const CpuTime& time, const CodeIndex& code)
    : snapshot_(snapshot),
      time_(time),
      samples_(time.samples()),
      code_(code),
      largest_inlined_(policy_of(snapshot)->thresholds().FreqInlineSize) {
  for (uint32_t node = 0; node < samples_.nodes.size(); ++node)
    if (const SampleNode& each = samples_.nodes[node]; each.samples != 0 && each.frame.compile_id != 0)
      compilation_nodes_[each.frame.compile_id].push_back(node);
  if (const std::optional<int64_t> small = snapshot.flag("InlineSmallCode"); small && snapshot.code)
    for (const CompiledMethod& each : snapshot.code->compilations)
      if (each.level == tiering::optimized && each.size > *small) compiled_big_.insert(each.id);
}

bool Stakes::gains_from_inlining(const SampleNode& callee, bool at_any_size) const {
  const MethodTime& time = time_.methods()[callee.frame.method];
  if (time.method->work != Work::java || callee.frame.inlined) return false;
  if (!at_any_size && compiled_big_.contains(callee.frame.compile_id)) return false;
  const Method* profile = time.profile;
  return !profile || ((at_any_size || profile->bytecode.size() <= largest_inlined_) &&
                      profile->backedges.value_or(0) / long_loop <= profile->invocations.value_or(0));
}

Stake Stakes::of_call(const Method& method, uint32_t bci, bool at_any_size) const {
  Stake stake{Stake::Basis::call};
  const std::string_view target = CallTarget::of(method.reference_at(bci).value_or("")).name();
  for (const uint32_t node : time_.nodes_of(method)) {
    const std::optional<uint16_t> at = samples_.nodes[node].frame.bci;
    if (at && at != bci) continue;
    // Another profiler's stacks have no bcis, so the callee's name must do.
    const std::span callees = time_.callees_of(node);
    const auto is_target = [&](uint32_t each) { return at || samples_.method_of(samples_.nodes[each]).name == target; };
    if (std::ranges::none_of(callees, is_target)) continue;
    for (const uint32_t each : callees) {
      const SampleNode& callee = samples_.nodes[each];
      if (is_callers_time(samples_, callee)) {
        stake.add(node, callee.samples);
        stake.dispatch += callee.samples;
      } else if (is_target(each) && gains_from_inlining(callee, at_any_size)) {
        stake.add(node, time_.self_with_inlined(each));
      }
    }
  }
  return stake;
}

// Where the samples do not say which inlined method they were in.
void Stakes::add_compilations_holding(const Method& method, Stake& stake) const {
  std::set<uint32_t> ids;
  for (const MethodCopy& copy : code_.copies_of(method))
    if (copy.scope != 0 && code_.profile_of(copy.code->method) != &method) ids.insert(copy.code->id);
  for (const uint32_t id : ids)
    if (const auto found = compilation_nodes_.find(id); found != compilation_nodes_.end())
      for (const uint32_t node : found->second) stake.add(node, samples_.nodes[node].samples);
}

Stake Stakes::of_instruction(const Method& method, std::optional<uint32_t> bci) const {
  Stake stake{Stake::Basis::compilation};
  for (const uint32_t node : time_.nodes_of(method)) {
    const SampledFrame& frame = samples_.nodes[node].frame;
    const bool is_exact = bci && frame.bci && (samples_.detail == LeafDetail::exact || frame.level == 0);
    if (!is_exact || frame.bci == bci) stake.add(node, samples_.nodes[node].samples);
  }
  if (samples_.detail == LeafDetail::compilation) add_compilations_holding(method, stake);
  if (bci && samples_.detail == LeafDetail::exact) stake.basis = Stake::Basis::instruction;
  return stake;
}

Stake Stakes::of_slow_code(const Method& method) const {
  Stake stake{Stake::Basis::method};
  for (const uint32_t node : time_.nodes_of(method)) {
    const bool is_slow = samples_.nodes[node].frame.level != tiering::optimized;
    uint64_t samples = is_slow ? samples_.nodes[node].samples : 0;
    for (const uint32_t each : time_.callees_of(node)) {
      const SampleNode& callee = samples_.nodes[each];
      const SampledMethod& called = samples_.method_of(callee);
      const bool throws =
          called.name == "<init>" && (called.class_name.ends_with("Exception") || called.class_name.ends_with("Error"));
      if (throws)
        samples += time_.total_at(each);
      else if (called.work == Work::vm ||
               (is_slow && callee.frame.inlined && callee.frame.method != samples_.nodes[node].frame.method))
        samples += time_.self_with_inlined(each);
    }
    stake.add(node, samples);
  }
  return stake;
}

Stake Stakes::of_unoptimized_code() const {
  Stake stake{Stake::Basis::unoptimized};
  for (const SampleNode& node : samples_.nodes)
    if (node.frame.level && node.frame.level != tiering::optimized && node.frame.level != tiering::unprofiled)
      stake.samples += node.samples;
  return stake;
}

uint64_t Stakes::optimized_part(const Stake& stake) const {
  uint64_t samples = 0;
  for (const Stake::Part& part : stake.parts)
    if (samples_.nodes[part.node].frame.level == tiering::optimized) samples += part.samples;
  return samples;
}

// A count by chance is within two standard deviations of its mean, and that is its square root.
bool Stakes::is_hot(uint64_t samples) const {
  const auto count = static_cast<double>(samples);
  return samples != 0 && count - 2 * std::sqrt(count) >= hot_share * static_cast<double>(time_.total());
}

}  // namespace mda::analysis
