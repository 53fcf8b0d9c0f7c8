// The rules for what ails the whole VM. Each finding is placed where it seems to hurt most.
#include <fmt/format.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/support/text.h>

#include <limits>

namespace mda::analysis {
namespace {

constexpr double super_cache_miss_ns = 200;  // with a second core to take the line from
constexpr uint64_t high_flips_per_second = 1'000'000;

void judge_code_cache(const RuleContext& context, std::span<const Method* const> methods, std::vector<Finding>& found) {
  const JitHealth& health = context.snapshot.health;
  const bool is_off = health.compiler_enabled == false;
  // A compiler that was never on has compiled nothing.
  const bool has_filled =
      health.code_cache_fills > 0u ||
      (is_off && std::ranges::any_of(context.snapshot.methods, [](auto& each) { return each.level > 0u; }));
  if (!has_filled || methods.empty()) return;
  const Method* worst = *std::ranges::max_element(methods, {}, [](const Method* method) {
    return std::tuple{method->level != tiering::optimized, !method->is_jdk,
                      method->recent.invocations + method->recent.backedges, method->heat()};
  });

  const uint64_t fills = health.code_cache_fills.value_or(1);
  const auto reserved = health.code_cache_reserved.value_or(
      saturate<uint64_t>(context.snapshot.flag("ReservedCodeCacheSize").value_or(0)));
  std::string message = fmt::format("The code cache of {} KB has filled up{}.", grouped(reserved >> 10),
                                    fills > 1 ? " " + counted(fills, "time") : "");
  message += is_off ? " The compiler is off, so no method gets better code than it has."
                    : " The compiler stopped until code was thrown out, and is on now.";
  if (worst->level != tiering::optimized) message += " Of those that are not at level 4, this is the busiest.";
  Finding& finding = found.emplace_back(Finding{
      FindingKind::code_cache_full, is_off ? Severity::high : Severity::medium, worst, std::nullopt, fills,
      std::numeric_limits<double>::max(), std::move(message),
      fmt::format(
          "Restart with -XX:ReservedCodeCacheSize={}m{}.", std::clamp<uint64_t>(2 * (reserved >> 20), 240, 2048),
          context.snapshot.flag("UseCodeCacheFlushing") == 0 ? ", and without -XX:-UseCodeCacheFlushing" : "")});
  if (const std::optional<Activity>& activity = context.snapshot.activity) {
    finding.active = is_off || activity->code_cache_fills > 0u;
    if (*finding.active) std::tie(finding.severity, finding.share) = std::pair{Severity::high, 1.0};
  }
}

struct CheckSite {
  const Method* method;
  uint32_t bci;
  std::tuple<bool, uint64_t, bool, uint64_t, bool, uint64_t> likelihood;
};

// The likeliest check for the interface: one that saw the class, in code that was running.
std::optional<CheckSite> likeliest_check(const RuleContext& context, std::span<const Method* const> methods,
                                         const std::string& class_name, const std::string& interface) {
  std::optional<CheckSite> best;
  for (const Method* method : methods) {
    for (const Reference& reference : method->references) {
      if (reference.text != interface) continue;
      const Record record = context.snapshot.data(*method).find(reference.bci);
      const TypeProfile types = record.type_profile();
      const bool has_class = std::ranges::any_of(
          types.receivers(), [&](auto& row) { return context.snapshot.class_name(row.klass) == class_name; });
      if (record.kind() != Kind::type_check || (!has_class && types.other == 0u)) continue;
      // A check that saw one class is compiled to a comparison, which leaves the cache alone.
      const CheckSite site{method,
                           reference.bci,
                           {types.size > 1, context.running.in_code_of(*method).anywhere, has_class, types.total(),
                            !method->is_jdk, method->heat()}};
      if (!best || site.likelihood > best->likelihood) best = site;
    }
  }
  return best;
}

// The classes whose caches one set of checks keeps changing, fastest first.
struct ChangedCaches {
  std::vector<CheckSite> sites;
  std::vector<const SuperCacheFlips*> classes;
};

std::vector<ChangedCaches> group_by_checks(const RuleContext& context, std::span<const Method* const> methods,
                                           std::span<const SuperCacheFlips> all) {
  std::vector<ChangedCaches> groups;
  for (const SuperCacheFlips& flips : all) {
    std::vector<CheckSite> sites;
    for (const std::string& interface : flips.interfaces)
      if (const auto site = likeliest_check(context, methods, flips.class_name, interface)) sites.push_back(*site);
    if (sites.empty()) continue;
    const auto is_same = [](const CheckSite& a, const CheckSite& b) { return a.method == b.method && a.bci == b.bci; };
    const auto group = std::ranges::find_if(
        groups, [&](const ChangedCaches& each) { return std::ranges::is_permutation(each.sites, sites, is_same); });
    if (group == groups.end())
      groups.push_back({std::move(sites), {&flips}});
    else
      group->classes.push_back(&flips);
  }
  return groups;
}

void judge_super_caches(const ChangedCaches& caches, std::vector<Finding>& found) {
  const std::vector<CheckSite>& sites = caches.sites;
  const SuperCacheFlips& fastest = *caches.classes[0];
  const std::span others = std::span{caches.classes}.subspan(1);
  uint64_t per_second = 0;
  for (const SuperCacheFlips* each : caches.classes) per_second = saturating_add(per_second, each->per_second);
  const std::string places = first_few(sites.size(), 4, [&](size_t i) {
    return sites[i].method->qualified_name() + " " + place_in(*sites[i].method, sites[i].bci);
  });
  std::string message = fmt::format(
      "{} is tested for {} in turn. Its cache holds one interface, and while that goes on it changes at least {} a "
      "second (JDK-8180450). Each change is a search, and a write that other cores must fetch. The likeliest checks: "
      "{}.",
      fastest.class_name, fmt::join(fastest.interfaces, " and "), counted(fastest.per_second, "time"), places);
  if (!others.empty())
    message += fmt::format(" They do the same to {}.",
                           first_few(others.size(), 4, [&](size_t i) { return others[i]->class_name; }));
  Finding& finding = found.emplace_back(
      Finding{FindingKind::secondary_super_cache,
              per_second >= high_flips_per_second ? Severity::high : Severity::medium, sites[0].method, sites[0].bci,
              per_second, static_cast<double>(per_second) * super_cache_miss_ns, std::move(message),
              "Test for the class itself first, or ask the object through a method. A JDK that has the flag "
              "UseSecondarySupersTable, such as 25, does not have this cost."});
  finding.super_cache = &fastest;
  finding.active = true;
  finding.share = std::min(1.0, finding.cost / 1e9);
}

}  // namespace

void find_in_vm(const RuleContext& context, std::span<const Method* const> methods, std::vector<Finding>& found) {
  judge_code_cache(context, methods, found);
  if (!context.snapshot.activity) return;
  for (const ChangedCaches& caches : group_by_checks(context, methods, context.snapshot.activity->super_caches))
    judge_super_caches(caches, found);
}

}  // namespace mda::analysis
