// Loaders whose classes pass each other objects must agree on what the names of their types mean (JVMS 5.3.4).
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <map>
#include <set>

namespace mda::jit {

class Classes;

// It needs the VM's lock. Both methods throw LinkageError.
class LoaderConstraints {
 public:
  explicit LoaderConstraints(Classes& classes) : classes_(classes) {}

  // For each class that a field's or method's descriptor names.
  void add(std::string_view descriptor, const Klass& user, const Klass& holder);
  // Before `loader` first answers for a name.
  void check(ClassLoader* loader, const Klass& klass) const;

 private:
  using Group = std::set<ClassLoader*>;
  void check_group(const Group& group, std::string_view name, const Klass* meaning) const;

  Classes& classes_;
  std::map<std::string, std::vector<Group>, std::less<>> groups_;  // by name
};

}  // namespace mda::jit
