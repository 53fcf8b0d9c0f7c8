// The rules for single sites: megamorphic calls, type checks and branches, and the helpers that callers pollute.
#include <fmt/core.h>
#include <mda/profile/analysis/check_counts.h>
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/text.h>
#include <mda/profile/tiering/advisor.h>

#include <algorithm>
#include <map>

namespace mda::analysis {
namespace {

// Rough costs of one event. Only their ratios matter.
constexpr double dispatch_cost = 10, interface_check_cost = 5, class_check_cost = 1, exception_cost = 1000;
constexpr double misprediction_cost = 2;  // low, since most even branches follow a pattern that is predicted

constexpr double min_failed_share = 0.2, min_unrecorded_share = 0.2, min_rarer_arm_share = 0.35;
constexpr uint64_t branch_count_factor = 4;  // branches are many, so they must be hotter
constexpr size_t max_guards = 2, longest_package_shown = 16;

uint64_t sum_of(const ClassCounts& classes) {
  uint64_t sum = 0;
  for (const ClassCount& each : classes) sum = saturating_add(sum, each.count);
  return sum;
}

ClassCounts classes_at(const SpecializedNode& node, size_t argument) {
  std::map<std::string_view, uint64_t> counts;
  for (const SpecializedExecutions& each : node.executions)
    if (argument < each.types.size() && each.types[argument] != "null")
      counts[each.types[argument]] = saturating_add(counts[each.types[argument]], each.count);
  ClassCounts classes;
  for (const auto& [name, count] : counts) classes.push_back({std::string{name}, count});
  std::stable_sort(classes.begin(), classes.end(), [](auto& a, auto& b) { return a.count > b.count; });
  return classes;
}

// For a sentence: a lambda is named for its code, and a long package is left out. The evidence has the full name.
std::string brief_name(const StableNames& names, std::string_view class_name) {
  const std::string_view name = names.of(class_name);
  const size_t package = name.rfind('.') + 1;
  return std::string{package > longest_package_shown ? name.substr(package) : name};
}

class SiteRules {
 public:
  SiteRules(const RuleContext& context, const Method& method, std::vector<Finding>& found)
      : context_(context), method_(method), mdo_(context.snapshot.data(method)), found_(found) {}

  void run() {
    const size_t first = found_.size();
    bool has_checks = false;
    for (const Record& record : mdo_.records()) {
      if (is_virtual_call(record.kind())) judge_call(record);
      if (record.kind() == Kind::branch && context_.wants_branches) judge_branch(record);
      has_checks |= record.kind() == Kind::type_check;
    }
    if (has_checks)
      for (const CheckCounts& check : check_counts(context_.snapshot, method_)) judge_check(check);

    const Finding* worst = nullptr;
    for (const Finding& each : std::span{found_}.subspan(first))
      if (each.types && each.severity == Severity::medium && (!worst || each.cost > worst->cost)) worst = &each;
    const size_t end = found_.size();
    if (worst && !is_under_program(*worst)) judge_pollution(*worst);
    for (size_t i = first; i < end; ++i)
      if (is_under_program(found_[i])) place_at_program_site(found_[i]);
  }

 private:
  Finding& add(FindingKind kind, Severity severity, const Record& record, uint64_t count, double cost_of_each,
               std::string message, std::string advice) {
    return found_.emplace_back(Finding{kind, severity, &method_, record.bci(), count,
                                       static_cast<double>(count) * cost_of_each, std::move(message),
                                       std::move(advice)});
  }

  std::string brief(std::string_view class_name) const { return brief_name(context_.names, class_name); }

  std::string describe_shares(const ClassCounts& classes, uint64_t total, size_t few) const {
    return first_few(classes.size(), few,
                     [&](size_t i) { return brief(classes[i].name) + " " + percent(classes[i].count, total); });
  }

  std::string describe_seen(const SeenTypes& types) const {
    const uint64_t other = types.estimated_other.value_or(types.other.value_or(0));
    const uint64_t total = saturating_add(sum_of(types.rows), other);
    std::string text = describe_shares(types.rows, total, max_profile_width);
    text += fmt::format(", unrecorded classes {}{}.", types.estimated_other ? "about " : "", percent(other, total));
    if (!types.histogram.empty()) {
      text += fmt::format(" Counted in full, {}: {}.", counted(types.histogram.size(), "class", "classes"),
                          describe_shares(types.histogram, sum_of(types.histogram), 4));
      if (types.dominant) text += fmt::format(" {} is dominant.", brief(*types.dominant));
    } else if (other > types.rows.front().count) {
      text += " The rows hold the first classes seen, so the commonest may be unrecorded.";
    }
    return text;
  }

  SeenTypes seen_at(const Record& record, std::optional<uint64_t> estimated_other = std::nullopt) const {
    const TypeProfile profile = record.type_profile();
    SeenTypes types{{}, profile.other, estimated_other};
    for (const Receiver& row : profile.receivers())
      types.rows.push_back({class_label(context_.snapshot, row.klass), row.count});
    if (const SpecializedNode* node = context_.index.node_at(method_, record.bci()))
      types.histogram = classes_at(*node, 0);
    const bool exact = !types.histogram.empty();
    const ClassCount& first = exact ? types.histogram.front() : types.rows.front();
    const uint64_t total = exact
                               ? sum_of(types.histogram)
                               : saturating_add(profile.recorded, estimated_other.value_or(profile.other.value_or(0)));
    if (first.count > total - first.count) types.dominant = first.name;
    return types;
  }

  // A compiler binds a method that nothing overrides, whatever the receivers. An override that is a plain getter has
  // no profile to give it away, so the one known method must also account for the calls.
  bool has_one_target(const CallTarget& target, const TypeProfile& types) const {
    const Method* only = context_.index.only_method_for(target);
    if (!only) return false;
    const bool takes_all = share_of(only->invocations.value_or(0), types.total()) >= 0.95;
    if (only->class_name == target.class_name) return takes_all || only->level == tiering::optimized;
    const auto is_holder = [&](const Receiver& row) {
      return context_.snapshot.class_name(row.klass) == only->class_name;
    };
    return takes_all && std::none_of(types.receivers().begin(), types.receivers().end(), is_holder);
  }

  // Counts stop at level 4, so the class that had nearly all calls until then may have few of them now.
  bool is_seen_dispatching(const Record& record) const {
    return context_.stakes != nullptr && context_.stakes->of_call(method_, record.bci(), false).dispatch != 0;
  }

  // What a site has counted depends on when its method reached level 4, which differs from run to run. The code and
  // the samples tell what it does now: where no copy calls directly, each callee was reached by a virtual call.
  bool is_seen_calling_virtually(const Record& record) const {
    const Stakes* stakes = context_.stakes;
    if (stakes == nullptr || !stakes->is_hot(stakes->optimized_part(stakes->of_call(method_, record.bci(), false))))
      return false;
    const std::vector<SiteFate::Call> kept =
        optimized_calls(context_, method_, record).value_or(std::vector<SiteFate::Call>{});
    const auto is_direct = [](const SiteFate::Call& each) { return each.call->dispatch == Dispatch::direct; };
    const auto has_met_several = [](const SiteFate::Call& each) {
      return each.call->why == CallReason::megamorphic || each.call->dispatch == Dispatch::megamorphic;
    };
    return std::ranges::none_of(kept, is_direct) && std::ranges::any_of(kept, has_met_several);
  }

  bool is_megamorphic_by_counts(const Record& record, const tiering::TypeGuess& guess) const {
    if (record.execution_count() < context_.min_count || guess.morphism != tiering::Morphism::megamorphic) return false;
    if (guess.guards != 0 && !is_seen_dispatching(record)) return false;
    // Compiled code settles it: the callers' types or the class hierarchy may have bound the call.
    if (const auto kept = optimized_calls(context_, method_, record))
      return std::ranges::any_of(*kept, [](auto& each) { return each.call->why == CallReason::megamorphic; });
    const std::optional<std::string_view> reference = method_.reference_at(record.bci());
    return !reference || !has_one_target(CallTarget::of(*reference), guess.types);
  }

  std::string call_advice(const SeenTypes& types, bool is_guarded) const {
    if (is_guarded) return "Give the classes that come now call sites of their own, so that each has its own profile.";
    if (types.dominant)
      return fmt::format("Test for {} first and call it on a line of its own, where it can be inlined.",
                         brief(*types.dominant));
    return "Give the commonest classes call sites of their own, or group the work by class: a call that sees more "
           "than two is not inlined.";
  }

  void judge_call(const Record& record) {
    if (record.execution_count() < context_.min_count && context_.stakes == nullptr) return;
    const tiering::TypeGuess guess = tiering::Advisor{context_.policy.thresholds()}.types(mdo_, record);
    if (!is_megamorphic_by_counts(record, guess) && !is_seen_calling_virtually(record)) return;
    const std::optional<std::string_view> reference = method_.reference_at(record.bci());
    const CallTarget target = CallTarget::of(reference.value_or(""));
    const std::string callee = reference ? fmt::format(" to {}::{}", brief(target.class_name), target.name()) : "";
    if (guess.types.size == 0) {
      add(FindingKind::megamorphic_call, Severity::medium, record, guess.types.total(), dispatch_cost,
          fmt::format("Level 4 code has met several classes at this call{}, though its profile has recorded none.",
                      callee),
          call_advice({}, false));
      return;
    }

    const bool is_guarded = guess.guards != 0;
    if (!flow_) flow_.emplace(context_.snapshot, method_);
    const std::optional<uint64_t> dropped = flow_->dropped_calls(record);
    SeenTypes types = seen_at(record, dropped ? std::optional{saturating_add(*dropped, record.count())} : std::nullopt);
    const uint64_t calls = saturating_add(guess.types.total(), dropped.value_or(0));
    std::string message = fmt::format("{}{} went to {}", counted(calls, "call"), callee, describe_seen(types));
    if (is_guarded)
      message +=
          " By those counts it could be inlined, yet the samples show a virtual call: counts "
          "stop at level 4, and other classes may have taken over since.";
    add(FindingKind::megamorphic_call, Severity::medium, record, calls, dispatch_cost, std::move(message),
        call_advice(types, is_guarded))
        .types = std::move(types);
  }

  void judge_branch(const Record& record) {
    const uint64_t total = record.execution_count().value_or(0), rarer = std::min(record.taken(), record.not_taken());
    if (total / branch_count_factor < context_.min_count || share_of(rarer, total) < min_rarer_arm_share) return;
    add(FindingKind::unpredictable_branch, Severity::low, record, total, misprediction_cost * share_of(rarer, total),
        fmt::format("The branch was taken in {} of {}. Counts cannot show whether it follows a pattern.",
                    percent(record.taken(), total), counted(total, "execution")),
        "If the outcome depends on data in no order, sort the data or compute the result without a branch.");
  }

  void judge_check(const CheckCounts& check) {
    const Record& record = check.record;
    if (record.type_profile().size == 0 && record.failed_checks().value_or(0) == 0) return;
    const std::optional<Instruction> instruction = instruction_at(method_, record.bci());
    if (!judge_failures(check, instruction) && !(instruction && instruction->opcode == Opcode::aastore))
      judge_check_types(check, instruction);
  }

  std::string check_name(const std::optional<Instruction>& instruction) const {
    return instruction ? describe_instruction(method_, *instruction) : "type check";
  }
  // What a compiled check does with a class that it has not been made to expect.
  enum class CheckWork : uint8_t { unknown, comparison, hashed_lookup, search };
  CheckWork work_of(const Record& record) const {
    const std::string_view target = method_.reference_at(record.bci()).value_or("");
    const CheckedType* type = context_.snapshot.checked_type(target);
    if (type && !type->needs_search) return CheckWork::comparison;
    if (!type && !context_.index.is_interface(target)) return CheckWork::unknown;
    return context_.snapshot.flag("UseSecondarySupersTable") == 1 ? CheckWork::hashed_lookup : CheckWork::search;
  }

  bool judge_failures(const CheckCounts& check, const std::optional<Instruction>& instruction) {
    const Record& record = check.record;
    // JDK 25 does not count failures, which leaves the branch on the result, or the traps of a cast.
    const bool throws = instruction && instruction->opcode != Opcode::instanceof_;
    std::optional<uint64_t> failed = record.failed_checks();
    const bool is_counted = failed.has_value();
    if (!is_counted) failed = throws ? trapped_casts(record) : check.said_no;
    if (!failed) return false;
    if (throws) {
      if (*failed < context_.rare_count()) return false;
      add(FindingKind::failing_type_check, Severity::high, record, *failed, exception_cost,
          is_counted
              ? fmt::format("The {} failed {}, and threw each time.", check_name(instruction), counted(*failed, "time"))
              : fmt::format("The {} has failed, and the method has {} for failed checks.", check_name(instruction),
                            counted(*failed, "trap")),
          "Test the class first: an exception costs as much as thousands of checks.")
          .may_throw_unseen = true;
      return true;
    }
    const uint64_t total =
        std::max(*failed, check.executions.value_or(saturating_add(*failed, record.type_profile().total())));
    if (*failed < context_.min_count || share_of(*failed, total) < min_failed_share) return false;
    const bool searches = work_of(record) == CheckWork::search;
    const bool with_nulls = !is_counted && record.null_seen() != TriState::no;
    add(FindingKind::failing_type_check, searches ? Severity::medium : Severity::low, record, *failed,
        searches ? interface_check_cost : class_check_cost,
        fmt::format("The {} failed{} {}{}.", check_name(instruction), with_nulls ? " or met null" : "",
                    counted(*failed, "time"),
                    check.executions ? fmt::format(" in {} ({})", grouped(total), percent(*failed, total)) : ""),
        searches ? "A failed test for this type searches the class's supertypes: test for a shallow class, or ask the "
                   "object through a method."
                 : "Put the test that usually passes first, or replace a chain of tests with a method or a switch.");
    return true;
  }

  std::optional<uint64_t> trapped_casts(const Record& record) const {
    for (const DeoptReason reason : {DeoptReason::class_check, DeoptReason::array_check})
      if (record.has_trapped(reason) && mdo_.deopt_count(reason) != 0) return tiering::traps_in_method(mdo_, reason);
    return std::nullopt;
  }

  void judge_check_types(const CheckCounts& check, const std::optional<Instruction>& instruction) {
    const Record& record = check.record;
    const TypeProfile profile = record.type_profile();
    std::optional<uint64_t> estimate;
    // What the rows lack of the block's count is other classes, unless it may be nulls or failures.
    if (!profile.other && record.null_seen() == TriState::no) estimate = check.outside_rows();
    const uint64_t total = saturating_add(profile.total(), estimate.value_or(0));
    uint64_t guarded = 0;
    for (size_t i = 0; i < std::min<size_t>(profile.size, max_guards); ++i)
      guarded = saturating_add(guarded, profile.rows[i].count);
    if (profile.size == 0 || total < context_.min_count || share_of(total - guarded, total) < min_unrecorded_share)
      return;

    const CheckWork work = work_of(record);
    if (work == CheckWork::comparison) return;  // whatever the class
    const bool searches = work == CheckWork::search;
    SeenTypes types = seen_at(record, estimate);
    add(FindingKind::polymorphic_type_check, searches ? Severity::medium : Severity::low, record, total,
        searches ? interface_check_cost : class_check_cost,
        fmt::format("In {}{}, the {} saw {}", estimate ? "about " : "", counted(total, "execution"),
                    check_name(instruction), describe_seen(types)),
        searches ? "Each test for this type may search the class's supertypes: test for a shallow class, or keep the "
                   "values in a variable or array of this type."
        : work == CheckWork::hashed_lookup
            ? "This VM finds the type in a hashed table, so the test costs only a few instructions more than one for a "
              "class."
            : "This costs little unless the type is an interface or a very deep class, which the source does not say.")
        .types = std::move(types);
  }

  // The argument whose classes are most often among those that the site saw.
  ClassCounts classes_sent(const CallSite& call, const ClassCounts& seen) const {
    const SpecializedNode* node = context_.index.node_at(*call.caller, call.bci);
    if (!node || node->executions.empty()) return {};
    ClassCounts best;
    uint64_t best_matches = 0;
    for (size_t argument = 0; argument < node->executions.front().types.size(); ++argument) {
      ClassCounts classes = classes_at(*node, argument);
      uint64_t matches = 0;
      for (const ClassCount& each : classes)
        if (std::any_of(seen.begin(), seen.end(), [&](const ClassCount& known) { return known.name == each.name; }))
          matches = saturating_add(matches, each.count);
      if (matches <= best_matches) continue;
      best_matches = matches;
      best = std::move(classes);
    }
    return best;
  }

  bool is_under_program(const Finding& site) const {
    return !context_.stakes && site.kind == FindingKind::megamorphic_call &&
           context_.running.program_site_above(method_, site.bci.value_or(0));
  }

  // The program's code is what its owner can change, and where they would look.
  void place_at_program_site(Finding site) {
    const std::optional<CallSite> caller = context_.running.program_site_above(method_, site.bci.value_or(0));
    if (caller) move_to_caller(site, context_.names, *caller->caller, caller->bci);
    found_.push_back(std::move(site));
  }

  void judge_pollution(const Finding& site) {
    // Only a method that is inlined could have done better with a profile for each caller.
    if (!site.types || method_.bytecode.size() > context_.policy.thresholds().FreqInlineSize) return;
    std::vector<Caller> callers;
    for (const CallSite& call : context_.index.callers_of(method_, context_.rare_count()))
      callers.push_back({call.caller, call.bci, call.calls, call.via, classes_sent(call, site.types->histogram)});
    const auto mixes_by_itself = [](const Caller& caller) { return caller.sends.size() > max_guards; };
    if (callers.size() < 2 || std::all_of(callers.begin(), callers.end(), mixes_by_itself)) return;
    std::stable_sort(callers.begin(), callers.end(), [](auto& a, auto& b) { return a.calls > b.calls; });

    const std::string list = first_few(callers.size(), 4, [&](size_t i) {
      const Caller& caller = callers[i];
      const std::string sends = describe_shares(caller.sends, sum_of(caller.sends), max_guards);
      return fmt::format("{}::{} {} ({}{}{})", brief(caller.method->class_name), caller.method->name,
                         place_in(*caller.method, caller.bci), counted(caller.calls, "call"),
                         caller.via ? " to " + caller.via->qualified_name() : "",
                         sends.empty() ? "" : ", sends " + sends);
    });
    Finding finding = site;
    finding.kind = FindingKind::polluted_helper;
    finding.message = fmt::format("{} share this one profile, so each is compiled for the classes of all: {}.",
                                  counted(callers.size(), "call site"), list);
    finding.advice = "Where a hot caller passes only one or two classes, give it its own copy of this code.";
    finding.callers = std::move(callers);
    found_.push_back(std::move(finding));
  }

  const RuleContext& context_;
  const Method& method_;
  MethodData mdo_;
  std::optional<FlowCounts> flow_;  // made when first needed
  std::vector<Finding>& found_;
};

}  // namespace

void move_to_caller(Finding& site, const StableNames& names, const Method& caller, std::optional<uint32_t> bci) {
  const HelperSite& helper = site.helper.emplace(HelperSite{site.method, site.bci.value_or(0)});
  site.kind = FindingKind::polluted_helper;
  site.method = &caller;
  site.bci = bci;
  site.message = fmt::format(
      "This runs {}::{} ({}), which has one profile for all its callers, so its call is not inlined here either. "
      "There, {}",
      brief_name(names, helper.method->class_name), helper.method->name, place_in(*helper.method, helper.bci),
      site.message);
}

void find_at_sites(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  SiteRules{context, method, found}.run();
}

}  // namespace mda::analysis
