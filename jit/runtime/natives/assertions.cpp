// Which classes run with their assertions on.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>

namespace mda::jit {
namespace {

bool wants_assertions(const Klass& klass) {
  const RuntimeOptions& options = runtime().options();
  const std::string name = dotted(klass.name);
  bool wanted = klass.origin == Klass::Origin::user ? options.assertions : options.system_assertions;
  size_t best = 0;  // a class beats its package, and that the packages around it
  for (const auto& [pattern, is_enabled] : options.assertions_by_name) {
    const bool is_package = pattern.ends_with("...");
    const bool fits = pattern == "..." ? klass.package().empty()
                      : is_package     ? name.starts_with(pattern.substr(0, pattern.size() - 2))
                                       : name == pattern;
    if (const size_t rank = is_package ? pattern.size() : SIZE_MAX; fits && rank >= best)
      std::tie(best, wanted) = std::pair{rank, is_enabled};
  }
  return wanted;
}

// Only a loader that exists can have been told otherwise.
bool desired_assertion_status(Klass& klass) {
  Klass* loaders = runtime().classes().peek(loaders_class);
  const bool has_loader = klass.loader != nullptr || (loaders != nullptr && loaders->is_initialized());
  if (klass.origin == Klass::Origin::jdk || !has_loader) return wants_assertions(klass);
  loader_field(klass) = loader_of(klass);
  return call<bool>(original<"java/lang/Class", "desiredAssertionStatus()">(), mirror_of(klass));
}

Object* assertion_directives() {
  Object* directives = construct("java/lang/AssertionStatusDirectives", "()");
  for (const bool of_packages : {false, true}) {
    std::vector<std::string> names;
    std::string states;
    for (const auto& [pattern, is_enabled] : runtime().options().assertions_by_name) {
      if (pattern.ends_with("...") != of_packages) continue;
      names.push_back(pattern.substr(0, pattern.size() - (of_packages ? 3 : 0)));
      states += static_cast<char>(is_enabled);
    }
    Array* enabled = runtime().heap().new_array(known<"[Z">(), static_cast<int32_t>(states.size()));
    std::copy(states.begin(), states.end(), enabled->data<char>());
    field<Object*>(directives, of_packages ? "packageEnabled" : "classEnabled") = enabled;
    field<Object*>(directives, of_packages ? "packages" : "classes") = new_string_array(names);
  }
  field<bool>(directives, "deflt") = runtime().options().assertions;
  return directives;
}

}  // namespace

void add_assertion_natives(Natives& natives) {
  natives.in("java/lang/Class")
      .wrap("desiredAssertionStatus()", [](Object* self) { return desired_assertion_status(klass_of(self)); })
      .add("desiredAssertionStatus0", [](Object* mirror) { return wants_assertions(klass_of(mirror)); });
  natives.in("java/lang/ClassLoader").add("retrieveDirectives", [] { return assertion_directives(); });
}

}  // namespace mda::jit
