// Runs the rules over a snapshot, then chooses and orders what they found.
#include <fmt/core.h>
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

namespace mda::analysis {
namespace {

constexpr std::string_view finding_kinds[] = {
    "megamorphic_call", "polluted_helper",      "failing_type_check",   "polymorphic_type_check", "repeated_deopt",
    "trap_limit",       "recompilation_cutoff", "stuck_below_tier4",    "unpredictable_branch",   "code_cache_full",
    "not_inlined",      "deopt_storm",          "secondary_super_cache"};
static_assert(std::size(finding_kinds) == static_cast<size_t>(FindingKind::secondary_super_cache) + 1);

constexpr std::string_view advice_in_library =
    "This is {} code, which all callers share. Where a hot one passes a single class, write the loop or the "
    "collection for that class.";

// An idle program's samples say nothing of its code, though the compilers may still be at work on it.
bool has_enough_samples(const CpuSamples& samples) {
  constexpr uint64_t enough = 50;
  uint64_t count = 0;
  for (const SampleNode& node : samples.nodes)
    count += samples.method_of(node).work == Work::compiler ? 0 : node.samples;
  return count >= enough;
}

// Nobody can change the JDK's branches, but its calls may be slow because of what the program passes in.
bool concerns_program(const Finding& finding, const RuleContext& context, const OwnCode& own) {
  const ProgramIndex& index = context.index;
  if (own.holds(*finding.method) || finding.severity == Severity::high) return true;
  if (finding.severity == Severity::low) return false;
  if (finding.active == true || finding.kind == FindingKind::code_cache_full) return true;
  if (!finding.types) return false;
  const auto has_own_class = [&](const ClassCounts& classes) {
    return std::any_of(classes.begin(), classes.end(), [&](auto& each) {
      return own.globs.empty() ? index.is_program_class(each.name) : own.matches(each.name, "", "");
    });
  };
  const std::vector<CallSite> callers = index.callers_of(*finding.method, context.rare_count());
  return has_own_class(finding.types->rows) || has_own_class(finding.types->histogram) ||
         std::any_of(callers.begin(), callers.end(), [&](auto& each) { return own.holds(*each.caller); });
}

std::vector<std::string> finding_notes(const RuleContext& context, std::span<const Method* const> methods) {
  std::vector<std::string> notes;
  const auto count = [&](auto&& holds) {
    return static_cast<uint64_t>(std::count_if(methods.begin(), methods.end(), holds));
  };
  if (const uint64_t stop = context.policy.thresholds().TieredStopAtLevel; stop < tiering::optimized) {
    if (const uint64_t held = count([&](const Method* method) { return is_hot_below_tier4(context, *method); }))
      notes.push_back(fmt::format("TieredStopAtLevel={} keeps {} below level 4.", stop, counted(held, "hot method")));
  }
  if (!methods.empty() && count([](const Method* method) { return !method->bytecode.empty(); }) == 0)
    notes.emplace_back("The source has no bytecode, so callers and lines are unknown.");
  if (context.snapshot.health.warm == false)
    notes.emplace_back("The JVM is still warming up, so a method may yet get better code.");
  return notes;
}

bool is_wanted(FindingKind kind, const FindingOptions& options) {
  if (kind == FindingKind::unpredictable_branch && options.branches) return true;
  return options.kinds.empty() ? kind != FindingKind::unpredictable_branch
                               : std::ranges::count(options.kinds, name(kind)) != 0;
}

// What is known to hurt now comes first, and what is known to be over comes last.
auto urgency(const Finding& finding) {
  const int group = finding.active == false ? 2 : finding.active == true && finding.severity != Severity::low ? 0 : 1;
  return std::tuple{group,          finding.severity, group == 0 && finding.method->is_jdk,
                    -finding.share, !finding.helper,  -finding.cost};
}

// A full code cache comes first, as the cause of the rest. Then what is known to cost time, and what may.
auto price_rank(const Finding& finding) {
  return std::tuple{finding.is_cold,    finding.kind != FindingKind::code_cache_full,
                    !finding.cpu_share, -finding.share,
                    finding.severity,   -finding.cost};
}

// Stable. A finding is large and there may be millions, so only their ranks are sorted, and each then moves once.
void sort_findings(std::span<Finding> list, const auto& rank_of) {
  std::vector<std::pair<decltype(rank_of(list[0])), size_t>> order;
  order.reserve(list.size());
  for (const Finding& finding : list) order.emplace_back(rank_of(finding), order.size());
  std::sort(order.begin(), order.end());
  for (size_t start = 0; start < list.size(); ++start) {
    if (order[start].second == start) continue;
    Finding displaced = std::move(list[start]);
    size_t hole = start;
    for (size_t from = 0; (from = std::exchange(order[hole].second, hole)) != start; hole = from)
      list[hole] = std::move(list[from]);
    list[hole] = std::move(displaced);
  }
}

void list_each_place_once(std::vector<Finding>& sorted) {
  std::map<std::pair<const Method*, std::optional<uint32_t>>, size_t> places;
  std::vector<Finding> kept;
  for (Finding& finding : sorted) {
    const auto [place, is_new] = places.try_emplace({finding.method, finding.bci}, kept.size());
    if (is_new || kept[place->second].kind == FindingKind::code_cache_full) {
      place->second = kept.size();
      kept.push_back(std::move(finding));
      continue;
    }
    Finding& first = kept[place->second];
    first.also.push_back(finding.kind);
    first.severity = std::min(first.severity, finding.severity);
    first.message += fmt::format(" Also {}: {}", name(finding.kind), finding.message);
    if (first.callers.empty()) first.callers = std::move(finding.callers);
  }
  sorted = std::move(kept);
}

// Several of the JDK's sites may lead back to one call of the program's.
void drop_repeated_helpers(std::vector<Finding>& sorted) {
  std::set<std::pair<const Method*, std::optional<uint32_t>>> listed;
  std::erase_if(sorted,
                [&](const Finding& each) { return each.helper && !listed.emplace(each.method, each.bci).second; });
}

void mark_overloads(const Snapshot& snapshot, std::span<Finding> findings) {
  struct Descriptors {
    std::string_view first;
    bool are_several = false;
  };
  std::unordered_map<std::string, Descriptors> by_name;
  const auto note = [&](const auto& methods) {
    for (const auto& method : methods) {
      Descriptors& known = by_name.try_emplace(method.qualified_name(), Descriptors{method.descriptor}).first->second;
      known.are_several |= known.first != method.descriptor;
    }
  };
  note(snapshot.methods);
  if (snapshot.code) note(snapshot.code->methods);
  const Finding* last = nullptr;  // a method's findings are mostly neighbours
  for (Finding& finding : findings) {
    finding.is_overloaded = last && last->method == finding.method
                                ? last->is_overloaded
                                : by_name[finding.method->qualified_name()].are_several;
    last = &finding;
  }
}

// Every finding of the kinds that are wanted, in no order.
Findings judge_snapshot(const Snapshot& snapshot, const FindingOptions& options) {
  const std::vector<const Method*> methods = select_methods(snapshot, options.methods);
  const ProgramIndex index{snapshot};
  const CodeIndex code{snapshot};
  const RunningCode running{snapshot, code};
  const StableNames names{snapshot};
  const auto policy = policy_of(snapshot);
  std::optional<CpuTime> time;
  std::optional<Stakes> stakes;
  if (snapshot.samples && has_enough_samples(*snapshot.samples)) stakes.emplace(snapshot, time.emplace(snapshot), code);
  const RuleContext context{snapshot,
                            index,
                            code,
                            running,
                            names,
                            *policy,
                            std::max<uint64_t>(options.min_count, 1),
                            merged_vms(snapshot),
                            stakes ? &*stakes : nullptr};

  std::vector<Finding> found;
  for (const Method* method : methods) {
    find_at_sites(context, *method, found);
    find_kept_calls(context, *method, found);
    find_in_history(context, *method, found);
  }
  find_in_vm(context, methods, found);
  judge_activity(context, found);
  if (stakes) {
    price_findings(*stakes, found);
    move_helpers_to_callers(*stakes, options.own, names, found);
  }
  std::erase_if(found, [&](const Finding& finding) { return !is_wanted(finding.kind, options); });
  for (Finding& finding : found)
    finding.is_in_library = finding.is_in_library || !concerns_program(finding, context, options.own);
  return {.list = std::move(found), .notes = finding_notes(context, methods), .is_priced = stakes.has_value()};
}

}  // namespace

std::string_view name(FindingKind kind) { return finding_kinds[static_cast<size_t>(kind)]; }
std::vector<std::string> finding_kind_names() { return {std::begin(finding_kinds), std::end(finding_kinds)}; }

std::string_view name(Severity severity) {
  constexpr std::string_view names[] = {"high", "medium", "low"};
  return names[static_cast<size_t>(severity)];
}

std::string place_in(const Method& method, uint32_t bci) {
  const std::optional<uint32_t> line = method.line_at(bci);
  return line ? fmt::format("line {}", *line) : fmt::format("bci {}", bci);
}

Findings find_problems(const Snapshot& snapshot, const FindingOptions& options) {
  Findings findings = judge_snapshot(snapshot, options);
  std::vector<Finding>& list = findings.list;
  if (options.baseline) {
    FindingOptions everywhere = options;
    everywhere.methods.clear();
    findings.left_out_as_known = drop_known_findings(StableNames{snapshot}, list, *options.baseline,
                                                     judge_snapshot(*options.baseline, everywhere).list);
  }
  if (!options.all && options.methods.empty()) {
    findings.left_out_as_cold = std::erase_if(list, [](const Finding& each) { return each.is_cold; });
    findings.left_out_in_jdk = std::erase_if(list, [](const Finding& each) { return each.is_in_library; });
  }
  std::erase_if(list, [&](const Finding& each) { return each.severity > options.least_severity; });

  for (Finding& finding : list) {
    const Method& holder = finding.helper ? *finding.helper->method : *finding.method;
    if (finding.types && !options.own.holds(holder))
      finding.advice = fmt::format(advice_in_library, holder.is_jdk ? "the JDK's" : "a library's");
  }
  if (!list.empty()) mark_overloads(snapshot, list);
  if (findings.is_priced) {
    sort_findings(list, price_rank);
    list_each_place_once(list);
  } else {
    sort_findings(list, urgency);
    drop_repeated_helpers(list);
  }
  return findings;
}

}  // namespace mda::analysis
