// Recognises a finding in another run, and in an edited method: by what its instruction names, not by where it is.
#include <fmt/core.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/snapshot/description.h>

#include <map>
#include <set>

namespace mda::analysis {
namespace {

// A known finding is news again once it costs twice as much, and this much more.
constexpr double share_that_is_news = 0.05;

std::string identity_of(FindingKind kind, const Method& method, std::optional<uint32_t> bci, std::string_view reason,
                        const StableNames& names) {
  if (kind == FindingKind::code_cache_full) return std::string{name(kind)};
  const CallTarget target = CallTarget::of(bci ? method.reference_at(*bci).value_or("") : "");
  return fmt::format("{} {} {}{} {} {} {}", name(kind), names.of(method.class_name), method.name, method.descriptor,
                     without_address(target.class_name), target.selector, reason);
}

std::string identity_of(const Finding& finding, const StableNames& names) {
  return identity_of(finding.kind, *finding.method, finding.bci, finding.reason.value_or(""), names);
}

}  // namespace

size_t drop_known_findings(const StableNames& names, std::vector<Finding>& found, const Snapshot& baseline,
                           std::span<const Finding> known) {
  const StableNames known_names{baseline};
  std::map<std::string, std::multimap<double, const Finding*>> unmatched;
  for (const Finding& each : known) unmatched[identity_of(each, known_names)].emplace(each.share, &each);

  // A baseline without CPU samples has a library's finding only in the library.
  std::set<std::string> unpriced;
  for (const Finding& each : known)
    if (each.price.empty()) unpriced.insert(identity_of(each, known_names));

  // Of findings that are alike, the dearest is taken for the dearest.
  std::ranges::stable_sort(found, std::greater{}, &Finding::share);
  return std::erase_if(found, [&](const Finding& finding) {
    if (const auto& helper = finding.helper;
        helper &&
        unpriced.contains(identity_of(FindingKind::megamorphic_call, *helper->method, helper->bci, "", names)))
      return true;
    auto& alike = unmatched[identity_of(finding, names)];
    if (alike.empty()) return false;
    const std::optional<double> before = alike.extract(std::prev(alike.end())).mapped()->cpu_share;
    return !before || finding.cpu_share < std::max(2 * *before, *before + share_that_is_news);
  });
}

}  // namespace mda::analysis
