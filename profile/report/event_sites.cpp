// Chooses and names the sites of events.
#include <fmt/core.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/support/glob.h>

#include <set>

namespace mda {

std::vector<size_t> select_by_method(size_t size, const std::function<const MethodRef&(size_t)>& method_of,
                                     std::span<const std::string> globs) {
  const auto matches = [&](size_t index, auto patterns) {
    const MethodRef& method = method_of(index);
    return method_matches(patterns, method.class_name, method.name, method.descriptor);
  };
  for (const std::string_view glob : globs) {
    size_t index = 0;
    while (index < size && !matches(index, glob)) ++index;
    if (index < size) continue;
    std::set<std::string> names;
    for (index = 0; index < size; ++index) names.insert(method_of(index).qualified_name());
    throw_no_match("method in this report", glob, std::vector<std::string>{names.begin(), names.end()});
  }
  std::vector<size_t> chosen;
  for (size_t index = 0; index < size; ++index)
    if (matches(index, globs)) chosen.push_back(index);
  return chosen;
}

void write_site_fields(Json& json, const CodeSite& site) {
  write_name_fields(json, site.method);
  json.field("bci", site.bci).field("line", site.line);
}

std::string describe_entry(const Compilation& compilation) {
  if (compilation.continuation) return fmt::format("{} continuation", compilation.continuation->cause_name());
  return compilation.is_osr() ? "OSR" : "";
}

}  // namespace mda
