// Keeps, for each name, the groups of loaders that must mean one class by it.
#include <fmt/core.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/loader_constraints.h>

namespace mda::jit {

void LoaderConstraints::add(std::string_view descriptor, const Klass& user, const Klass& holder) {
  if (user.loader == holder.loader) return;
  for (size_t start = 0, end = 0; (start = descriptor.find('L', end)) != descriptor.npos;) {
    end = descriptor.find(';', start);
    const std::string_view name = descriptor.substr(start + 1, end - start - 1);
    if (name.starts_with("java/")) continue;  // only the JDK may define these
    std::vector<Group>& groups = groups_[std::string{name}];
    const auto is_touched = [&](const Group& group) {
      return group.contains(user.loader) || group.contains(holder.loader);
    };
    Group joined{user.loader, holder.loader};
    for (const Group& group : groups)
      if (is_touched(group)) joined.insert(group.begin(), group.end());
    check_group(joined, name, nullptr);
    std::erase_if(groups, is_touched);
    groups.push_back(std::move(joined));
  }
}

void LoaderConstraints::check(ClassLoader* loader, const Klass& klass) const {
  if (const auto found = groups_.find(klass.name); found != groups_.end())
    for (const Group& group : found->second)
      if (group.contains(loader)) check_group(group, klass.name, &klass);
}

void LoaderConstraints::check_group(const Group& group, std::string_view name, const Klass* meaning) const {
  for (ClassLoader* loader : group) {
    const Klass* klass = classes_.peek(name, loader);
    if (klass != nullptr && meaning != nullptr && klass != meaning)
      throw_java("java/lang/LinkageError",
                 fmt::format("loader constraint violation: two loaders have different classes named {}", dotted(name)));
    if (klass != nullptr) meaning = klass;
  }
}

}  // namespace mda::jit
