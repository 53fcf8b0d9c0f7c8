// Runs the rules over a snapshot, then chooses and orders what they found.
#include <fmt/core.h>
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/prefetch.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <map>
#include <set>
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

constexpr size_t prefetch_lead = 6;  // findings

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

// Puts at each position the finding that was at `sources[position]`. Each moves once.
void rearrange(std::span<Finding> list, std::vector<uint32_t> sources) {
  std::vector<uint32_t> cycle;
  for (uint32_t start = 0; start < list.size(); ++start) {
    cycle.clear();
    for (uint32_t at = start; sources[at] != at; at = std::exchange(sources[at], at)) cycle.push_back(at);
    if (cycle.empty()) continue;
    Finding displaced = std::move(list[start]);
    for (size_t i = 1; i < cycle.size(); ++i) {
      if (i + prefetch_lead < cycle.size()) prefetch_object(list[cycle[i + prefetch_lead]]);
      list[cycle[i - 1]] = std::move(list[cycle[i]]);
    }
    list[cycle.back()] = std::move(displaced);
  }
}

// A finding is large and there may be millions, so only their ranks are sorted.
void sort_findings(std::span<Finding> list, const auto& rank_of) {
  struct Key {
    decltype(rank_of(list[0])) rank;
    const Method* method;
    uint32_t position;
  };
  std::vector<Key> keys;
  keys.reserve(list.size());
  for (const Finding& finding : list)
    keys.push_back({rank_of(finding), finding.method, static_cast<uint32_t>(keys.size())});
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
    if (const auto order = a.rank <=> b.rank; std::is_neq(order)) return std::is_lt(order);
    const auto order = listing_order(*a.method, *b.method);
    return std::is_neq(order) ? std::is_lt(order) : a.position < b.position;
  });
  std::vector<uint32_t> sources(keys.size());
  std::ranges::transform(keys, sources.begin(), &Key::position);
  rearrange(list, std::move(sources));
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
  NameTable names;                   // of the methods that have findings
  std::vector<Descriptors> by_name;  // by their ids
  std::vector<uint32_t> ids;         // for each finding
  std::string buffer;
  const auto name_of = [&](const auto& method) -> std::string_view {
    return buffer.assign(method.class_name).append("::").append(method.name);
  };
  const Method* last = nullptr;  // a method's findings are mostly neighbours
  for (const Finding& finding : findings) {
    ids.push_back(std::exchange(last, finding.method) == finding.method ? ids.back() : names.id_of(name_of(*last)));
    if (ids.back() == by_name.size()) by_name.push_back({finding.method->descriptor});
  }
  const auto note = [&](const auto& methods) {
    for (const auto& method : methods)
      if (const std::optional<uint32_t> id = names.find(name_of(method)))
        by_name[*id].are_several |= by_name[*id].first != method.descriptor;
  };
  note(snapshot.methods);
  if (snapshot.code) note(snapshot.code->methods);
  for (size_t i = 0; i < findings.size(); ++i) findings[i].is_overloaded = by_name[ids[i]].are_several;
}

// Every finding of the kinds that are wanted, in no order.
Findings judge_snapshot(const Snapshot& snapshot, const FindingOptions& options) {
  // In the snapshot's order, which is that of their memory.
  const std::vector<const Method*> methods = require_methods(snapshot, options.methods);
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
                            stakes ? &*stakes : nullptr,
                            is_wanted(FindingKind::unpredictable_branch, options)};

  std::vector<Finding> found;
  for (const Method* method : methods) {
    find_at_sites(context, *method, found);
    find_kept_calls(context, *method, found);
    find_in_history(context, *method, found);
    // Growing by doubling would touch twice the memory, so the first sixteenth foretells the rest.
    if (method == methods[methods.size() / 16]) found.reserve(20 * found.size());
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
  Findings findings;
  findings.list = std::move(found);
  findings.notes = finding_notes(context, methods);
  findings.is_priced = stakes.has_value();
  return findings;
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

// In order of rank, each block that is freed and each that it merges with would be a cache miss, which for a million
// findings takes as long as finding them.
Findings::~Findings() {
  std::vector<std::pair<uintptr_t, Finding*>> by_address;
  try {
    by_address.reserve(list.size());
  } catch (const std::bad_alloc&) {
    return;
  }
  for (Finding& finding : list) by_address.emplace_back(reinterpret_cast<uintptr_t>(finding.message.data()), &finding);
  std::sort(by_address.begin(), by_address.end());
  for (size_t i = 0; i < by_address.size(); ++i) {
    if (i + prefetch_lead < by_address.size()) prefetch_object(*by_address[i + prefetch_lead].second);
    const Finding freed = std::move(*by_address[i].second);
  }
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
