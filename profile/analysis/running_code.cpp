// Follows each stack from its outermost call inwards.
#include <mda/profile/analysis/running_code.h>

#include <algorithm>

namespace mda::analysis {
namespace {

constexpr size_t calls_near_top = 3;

// Counts a stack once for each thing in it, however often that recurs.
template <typename Thing, typename Tally>
void tally_once(const std::map<Thing, size_t>& depths, uint64_t times, Tally& tally) {
  for (const auto& [thing, depth] : depths) {
    tally[thing].anywhere += times;
    if (depth < calls_near_top) tally[thing].near_top += times;
  }
}

}  // namespace

RunningCode::RunningCode(const Snapshot& snapshot, const CodeIndex& code) : code_(code) {
  if (!snapshot.activity || !snapshot.code) return;
  for (const SeenStack& stack : snapshot.activity->stacks) add(*snapshot.code, stack);
}

void RunningCode::add(const CompiledCode& all, const SeenStack& stack) {
  stacks_ += stack.times;
  if (stack.calls.empty()) without_calls_ += stack.times;
  std::map<Site, size_t> sites;
  std::map<const CompiledMethod*, size_t> compilations;
  std::optional<Site> program_site;
  for (size_t depth = stack.calls.size(); depth-- > 0;) {
    const CompiledMethod* code = all.find(stack.calls[depth].compile_id);
    if (!code || stack.calls[depth].call >= code->calls.size()) continue;  // --method left it out
    const CompiledCall& call = code->calls[stack.calls[depth].call];
    const Site site{code_.profile_in(*code, call.scope), call.bci};
    sites[site] = compilations[code] = depth;

    for (uint32_t scope = call.scope, bci = call.bci;;
         bci = code->scopes[scope].bci, scope = code->scopes[scope].caller) {
      // A lambda's class only forwards, and has no source.
      const Method* method = code_.profile_in(*code, scope);
      const bool is_programs = method && !method->is_jdk && !method->lines.empty();
      if (is_programs) program_site = {method, bci};
      if (is_programs || scope == 0) break;
    }
    if (program_site && site.first && site.first->is_jdk) program_sites_[site][*program_site] += stack.times;

    // The innermost call's target leaves no trace of its own unless it calls.
    if (const Method* target = depth == 0 && call.target ? code_.profile_of(*call.target) : nullptr)
      for (const CompiledMethod* each : code_.compilations_of(*target))
        if (each->in_use && !each->osr_bci) compilations[each] = 0;
  }
  tally_once(sites, stack.times, calls_);
  tally_once(compilations, stack.times, compilations_);
}

RunningCode::Seen RunningCode::at_call(const Method& method, uint32_t bci) const {
  const auto found = calls_.find({&method, bci});
  return found == calls_.end() ? Seen{} : found->second;
}

RunningCode::Seen RunningCode::in_code_of(const Method& method) const {
  Seen most;
  for (const MethodCopy& copy : code_.copies_of(method))
    if (const auto found = compilations_.find(copy.code); found != compilations_.end())
      most = {std::max(most.anywhere, found->second.anywhere), std::max(most.near_top, found->second.near_top)};
  return most;
}

std::optional<CallSite> RunningCode::program_site_above(const Method& method, uint32_t bci) const {
  const auto found = program_sites_.find({&method, bci});
  if (found == program_sites_.end()) return std::nullopt;
  const Site site = std::ranges::max_element(found->second, {}, [](const auto& each) { return each.second; })->first;
  return CallSite{site.first, site.second, 0};
}

}  // namespace mda::analysis
