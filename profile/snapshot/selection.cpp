// Selects and orders methods, and reports a glob that matches none.
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>

#include <algorithm>
#include <tuple>

namespace mda {
namespace {

std::vector<std::string> qualified_names(const Snapshot& snapshot) {
  std::vector<std::string> names;
  names.reserve(snapshot.methods.size());
  for (const Method& method : snapshot.methods) names.push_back(method.qualified_name());
  return names;
}

}  // namespace

std::vector<const Method*> select_methods(const Snapshot& snapshot, std::span<const std::string> globs) {
  std::vector<const Method*> selected;
  for (const Method& method : snapshot.methods)
    if (method_matches(globs, method.class_name, method.name, method.descriptor)) selected.push_back(&method);
  for (const std::string& glob : globs) {
    const auto matches = [&](const Method* m) { return method_matches(glob, m->class_name, m->name, m->descriptor); };
    if (std::none_of(selected.begin(), selected.end(), matches))
      throw_no_match("profiled method", glob, qualified_names(snapshot));
  }
  std::stable_sort(selected.begin(), selected.end(), [](const Method* a, const Method* b) {
    if (a->is_jdk != b->is_jdk) return b->is_jdk;
    if (a->heat() != b->heat()) return a->heat() > b->heat();
    return std::tie(a->class_name, a->name, a->descriptor) < std::tie(b->class_name, b->name, b->descriptor);
  });
  return selected;
}

void keep_methods(Snapshot& snapshot, std::span<const std::string> globs) {
  if (globs.empty()) return;
  select_methods(snapshot, globs);
  std::erase_if(snapshot.methods,
                [&](const Method& m) { return !method_matches(globs, m.class_name, m.name, m.descriptor); });
}

}  // namespace mda
