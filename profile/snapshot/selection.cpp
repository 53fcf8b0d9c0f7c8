// Selects and orders methods, and reports a glob that matches none.
#include <fmt/core.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>

#include <algorithm>
#include <tuple>

namespace mda {
namespace {

bool matches(std::span<const std::string> globs, const auto& method) {
  return method_matches(globs, method.class_name, method.name, method.descriptor);
}

using HeatRank = std::pair<bool, uint64_t>;
HeatRank heat_rank(const Method& method) { return {method.is_jdk, ~method.heat()}; }

std::vector<bool> matching_code_methods(const CompiledCode& code, std::span<const std::string> globs) {
  std::vector<bool> chosen;
  for (const CodeMethod& method : code.methods) chosen.push_back(matches(globs, method));
  return chosen;
}

bool holds_any(const CompiledMethod& code, const std::vector<bool>& methods) {
  return methods[code.method] || std::ranges::any_of(code.scopes, [&](auto& scope) { return methods[scope.method]; });
}

[[noreturn]] void refuse_glob(const Snapshot& snapshot, const std::string& glob) {
  if (const std::vector<const UnprofiledMethod*> loaded = select_unprofiled(snapshot, {&glob, 1}); !loaded.empty())
    throw Error(fmt::format("no profiled method matches '{}': {} {}", glob, loaded[0]->qualified_name(),
                            describe_unprofiled(snapshot, *loaded[0])));
  std::vector<std::string> names;
  names.reserve(snapshot.methods.size());
  for (const Method& method : snapshot.methods) names.push_back(method.qualified_name());
  throw_no_match(std::ranges::count(snapshot.searched, glob) != 0 ? "loaded method" : "profiled method", glob, names);
}

// Keeps the compilations that hold one of the methods, and the names that those need.
void keep_code(CompiledCode& code, std::span<const std::string> globs) {
  const std::vector<bool> chosen = matching_code_methods(code, globs);
  std::erase_if(code.compilations, [&](const CompiledMethod& each) { return !holds_any(each, chosen); });
  std::vector<CodeMethod> kept;
  std::unordered_map<uint32_t, uint32_t> numbers;
  const auto renumber = [&](uint32_t& method) {
    const auto [entry, is_new] = numbers.try_emplace(method, static_cast<uint32_t>(kept.size()));
    if (is_new) kept.push_back(std::move(code.methods[method]));
    method = entry->second;
  };
  for (CompiledMethod& each : code.compilations) {
    renumber(each.method);
    for (InlinedScope& scope : each.scopes) renumber(scope.method);
    for (CompiledCall& call : each.calls)
      if (call.target) renumber(*call.target);
  }
  code.methods = std::move(kept);
  std::erase_if(code.recent_events.deoptimizations, [&](auto& each) { return !matches(globs, each.site.method); });
  std::erase_if(code.recent_events.compilations, [&](auto& each) { return !code.find(each.compile_id); });
}

}  // namespace

std::vector<const Method*> methods_matching(const Snapshot& snapshot, std::span<const std::string> globs) {
  std::vector<const Method*> methods;
  for (const Method& method : snapshot.methods)
    if (method_matches(globs, method.class_name, method.name, method.descriptor)) methods.push_back(&method);
  return methods;
}

std::vector<const Method*> require_methods(const Snapshot& snapshot, std::span<const std::string> globs) {
  std::vector<const Method*> selected = methods_matching(snapshot, globs);
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(selected, [&](const Method* method) { return matches({&glob, 1}, *method); }))
      refuse_glob(snapshot, glob);
  }
  return selected;
}

std::strong_ordering listing_order(const Method& a, const Method& b) {
  if (const auto order = heat_rank(a) <=> heat_rank(b); std::is_neq(order)) return order;
  return std::tie(a.class_name, a.name, a.descriptor) <=> std::tie(b.class_name, b.name, b.descriptor);
}

std::vector<const Method*> select_methods(const Snapshot& snapshot, std::span<const std::string> globs) {
  // Only a tie has to look at the methods themselves, which lie far apart.
  using Ranked = std::pair<HeatRank, const Method*>;
  std::vector<const Method*> selected = require_methods(snapshot, globs);
  std::vector<Ranked> ranked;
  ranked.reserve(selected.size());
  for (const Method* method : selected) ranked.emplace_back(heat_rank(*method), method);
  std::stable_sort(ranked.begin(), ranked.end(), [](const Ranked& a, const Ranked& b) {
    return a.first != b.first ? a.first < b.first : std::is_lt(listing_order(*a.second, *b.second));
  });
  std::ranges::transform(ranked, selected.begin(), &Ranked::second);
  return selected;
}

std::vector<const UnprofiledMethod*> select_unprofiled(const Snapshot& snapshot, std::span<const std::string> globs) {
  std::vector<const UnprofiledMethod*> selected;
  for (const UnprofiledMethod& method : snapshot.unprofiled)
    if (!globs.empty() && matches(globs, method)) selected.push_back(&method);
  return selected;
}

std::vector<const CompiledMethod*> select_compilations(const Snapshot& snapshot, std::span<const std::string> globs) {
  if (!snapshot.code) return {};
  const CompiledCode& code = *snapshot.code;
  const std::vector<bool> chosen = matching_code_methods(code, globs);
  std::vector<const CompiledMethod*> selected;
  for (const CompiledMethod& each : code.compilations)
    if (holds_any(each, chosen)) selected.push_back(&each);
  for (const std::string& glob : globs)  // a method that has only a profile is no mistake
    if (std::ranges::none_of(code.methods, [&](const CodeMethod& method) { return matches({&glob, 1}, method); }))
      require_methods(snapshot, {&glob, 1});
  std::ranges::stable_sort(selected, {}, [&](const CompiledMethod* each) {
    return std::tuple{!chosen[each->method], !each->in_use, code.methods[each->method].is_jdk, ~each->level,
                      ~each->size};
  });
  return selected;
}

void keep_methods(Snapshot& snapshot, std::span<const std::string> globs) {
  if (globs.empty()) return;
  require_methods(snapshot, globs);
  std::erase_if(snapshot.methods, [&](const Method& method) { return !matches(globs, method); });
  if (snapshot.code) keep_code(*snapshot.code, globs);
}

}  // namespace mda
