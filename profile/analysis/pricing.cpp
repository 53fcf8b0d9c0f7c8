// Gives each finding the CPU time that is at stake, and moves one in a library to the user's call that runs it.
#include <fmt/core.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/support/text.h>

#include <map>
#include <set>

namespace mda::analysis {
namespace {

using Basis = Stake::Basis;

// A stream puts many frames of the JDK's between a call and the code that it runs. Deep in a library, its caller is not
// to blame.
constexpr size_t frames_in_jdk = 24, frames_in_library = 3;
constexpr double notable_share = 0.05;

struct BasisTerms {
  std::string_view where;
  double share_above_low;  // the looser the bound, the more it takes
};

BasisTerms terms_of(Basis basis) {
  constexpr BasisTerms terms[] = {{"is in this call and the code that it would inline", 0.1},
                                  {"is in this method's slow code", notable_share},
                                  {"is in the compiled code that holds this; its own part is unknown", 0.5},
                                  {"is at this instruction", notable_share},
                                  {"is in code that is not optimized", notable_share}};
  return terms[static_cast<size_t>(basis)];
}

// What the rule saw happen during the sample is worth telling, wherever the time for it went.
bool is_vm_trouble(const Finding& finding) {
  const bool flips_fast = finding.kind == FindingKind::secondary_super_cache && finding.share >= notable_share;
  return finding.active == true &&
         (flips_fast || finding.kind == FindingKind::code_cache_full || finding.kind == FindingKind::deopt_storm);
}

Stake stake_of(const Stakes& stakes, const Finding& finding) {
  const Method& method = *finding.method;
  switch (finding.kind) {
    case FindingKind::code_cache_full: return stakes.of_unoptimized_code();
    case FindingKind::trap_limit:
      return finding.share > 0 ? stakes.of_slow_code(method) : stakes.of_instruction(method, std::nullopt);
    case FindingKind::repeated_deopt:
    case FindingKind::recompilation_cutoff:
    case FindingKind::stuck_below_tier4:
    case FindingKind::deopt_storm: return stakes.of_slow_code(method);
    default: break;
  }
  const uint32_t bci = finding.bci.value_or(0);
  if (finding.kind == FindingKind::failing_type_check && finding.may_throw_unseen) {
    Stake thrown = stakes.of_slow_code(method);
    if (stakes.is_hot(thrown.samples)) return thrown;
  }
  const bool is_at_call = is_call(stakes.snapshot().data(method).find(bci).kind());
  return is_at_call ? stakes.of_call(method, bci, finding.kind == FindingKind::not_inlined)
                    : stakes.of_instruction(method, bci);
}

std::string describe_price(const Stake& stake, uint64_t total) {
  if (stake.basis == Basis::compilation && stake.samples == 0)
    return "No sample is in code that is known to hold this. If it was inlined without trace, its callers have its "
           "time.";
  return fmt::format("{} of CPU time {}{}.", percent(stake.samples, total), terms_of(stake.basis).where,
                     stake.dispatch == 0 ? "" : fmt::format("; {} is dispatch alone", percent(stake.dispatch, total)));
}

// Replaces the share that the rule has estimated.
void set_shares(const Stake& stake, double sampled, Finding& finding) {
  if (stake.basis == Basis::compilation && finding.kind == FindingKind::secondary_super_cache) {
    // The rule knows the rate at which the cache was seen to change.
    finding.cpu_share = finding.share = std::min(sampled, finding.share);
    return;
  }
  finding.share = finding.kind == FindingKind::code_cache_full && finding.active == true ? 1 : sampled;
  if (stake.basis != Basis::compilation) finding.cpu_share = sampled;
}

// A method that deoptimized while it warmed up is not made a problem by being hot.
bool is_past_history(const Finding& finding) {
  using enum FindingKind;
  return finding.active == false && (finding.kind == repeated_deopt || finding.kind == trap_limit ||
                                     finding.kind == deopt_storm || finding.kind == code_cache_full);
}

// Hot code looks the same whether it throws all the time, or did so only while it warmed up.
bool may_have_stopped_throwing(const Stake& stake, const Finding& finding) {
  const RecentCounts& recent = finding.method->recent;
  const bool has_counted = recent.traps != 0 || (finding.bci && recent.at(*finding.bci) != 0);
  return finding.may_throw_unseen && stake.basis == Basis::compilation && stake.samples != 0 && !has_counted;
}

// A test of a type that throws nothing takes nanoseconds, which much code around it does not make more.
bool is_cheap_anyway(const Stake& stake, const Finding& finding) {
  using enum FindingKind;
  if (stake.basis != Basis::compilation || finding.kind == unpredictable_branch) return false;
  // A helper that is polluted at a call has the call's own basis.
  const bool is_check =
      finding.kind == failing_type_check || finding.kind == polymorphic_type_check || finding.kind == polluted_helper;
  return finding.severity == Severity::low || (is_check && !finding.may_throw_unseen);
}

void set_activity(const Stake& stake, Finding& finding) {
  if (may_have_stopped_throwing(stake, finding)) {
    finding.active.reset();
    finding.price += " That code counts no exceptions, so whether it still throws is unknown too.";
  } else if (stake.samples != 0 && !is_past_history(finding)) {
    finding.active = true;
  }
}

bool is_shown_to_cost(const Stakes& stakes, const Stake& stake, const Finding& finding) {
  return finding.active != false && stakes.is_hot(stake.samples) && !is_cheap_anyway(stake, finding);
}

Severity severity_at_price(const Stake& stake, const Finding& finding, bool is_grave_anyway) {
  if (finding.active == false) return finding.severity;
  const bool is_notable = is_grave_anyway || finding.share >= terms_of(stake.basis).share_above_low;
  if (!is_notable || is_cheap_anyway(stake, finding)) return Severity::low;
  return may_have_stopped_throwing(stake, finding) ? std::max(finding.severity, Severity::medium) : finding.severity;
}

void set_price(const Stakes& stakes, const Stake& stake, Finding& finding) {
  // These two rest on the rule's own share and activity, which the samples then replace.
  const bool is_trouble = is_vm_trouble(finding), is_grave = is_trouble && finding.share >= notable_share;
  finding.price = describe_price(stake, stakes.time().total());
  set_shares(stake, stakes.time().share(stake.samples), finding);
  set_activity(stake, finding);
  finding.is_cold = !is_trouble && !is_shown_to_cost(stakes, stake, finding);
  finding.severity = severity_at_price(stake, finding, is_grave);
}

class HelperCallers {
 public:
  HelperCallers(const Stakes& stakes, const OwnCode& own) : stakes_(stakes), time_(stakes.time()), own_(own) {}

  // Returns whether most of its time was under the user's calls.
  bool add(const Finding& site, const Stake& stake) {
    std::map<Place, uint64_t> by_caller;
    uint64_t placed = 0;
    for (const auto& [node, samples] : stake.parts) {
      if (const std::optional<Place> caller =
              own_call_above(node, site.method->is_jdk ? frames_in_jdk : frames_in_library)) {
        by_caller[*caller] += samples;
        placed += samples;
      }
    }
    for (const auto& [place, samples] : by_caller) {
      Sum& sum = sums_[place];
      sum.samples += samples;
      ++sum.sites;
      if (samples > sum.most) std::tie(sum.most, sum.worst) = std::tie(samples, site);
    }
    return 2 * placed > stake.samples;
  }

  void report(const StableNames& names, std::vector<Finding>& found) {
    for (auto& [place, sum] : sums_) {
      Finding& finding = found.emplace_back(std::move(sum.worst));
      move_to_caller(finding, names, *place.first, place.second);
      if (sum.sites > 1) finding.message += fmt::format(" It runs {} like this.", counted(sum.sites - 1, "more call"));
      finding.severity = Severity::medium;
      set_price(stakes_, {Basis::call, {}, sum.samples}, finding);
    }
  }

 private:
  using Place = std::pair<const Method*, std::optional<uint32_t>>;
  struct Sum {
    uint64_t samples = 0, sites = 0, most = 0;
    Finding worst = {};
  };

  std::optional<Place> own_call_above(uint32_t node, size_t frames) const {
    const CpuSamples& samples = time_.samples();
    for (; frames > 0 && (node = samples.nodes[node].caller) != SampleNode::no_caller; --frames) {
      const SampledFrame& frame = samples.nodes[node].frame;
      const auto [method, profile] =
          std::tie(time_.methods()[frame.method].method, time_.methods()[frame.method].profile);
      // A lambda's class only forwards, and has no source.
      if (method->work != Work::java || !own_.holds(*method) ||
          method->class_name.find("$$Lambda") != std::string::npos)
        continue;
      return profile ? std::optional{Place{profile, frame.bci}} : std::nullopt;
    }
    return std::nullopt;
  }

  const Stakes& stakes_;
  const CpuTime& time_;
  const OwnCode& own_;
  std::map<Place, Sum> sums_;
};

}  // namespace

void price_findings(const Stakes& stakes, std::span<Finding> found) {
  for (Finding& finding : found) set_price(stakes, stake_of(stakes, finding), finding);
  // What invalidates the program's code invalidates the JDK's method handles with it.
  const auto is_storm = [](const Finding& each) {
    return each.kind == FindingKind::deopt_storm && each.active == true && !each.bci;
  };
  if (std::ranges::any_of(found, [&](const Finding& each) { return is_storm(each) && !each.method->is_jdk; }))
    for (Finding& each : found) each.is_in_library = is_storm(each) && each.method->is_jdk;
}

void move_helpers_to_callers(const Stakes& stakes, const OwnCode& own, const StableNames& names,
                             std::vector<Finding>& found) {
  HelperCallers callers{stakes, own};
  std::set<std::pair<const Method*, std::optional<uint32_t>>> moved;
  for (const Finding& each : found)
    if (each.kind == FindingKind::megamorphic_call && !own.holds(*each.method) &&
        callers.add(each, stake_of(stakes, each)))
      moved.emplace(each.method, each.bci);
  for (Finding& each : found) each.is_in_library |= moved.contains({each.method, each.bci});
  callers.report(names, found);
}

}  // namespace mda::analysis
