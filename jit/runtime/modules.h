// The VM's view of the module system, which boots on first use. Until then the JDK's descriptors say what is exported.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <map>
#include <set>

namespace mda::jit {

class JdkImage;

struct NamedModule {
  Object* object;  // pinned
  ClassLoader* loader;
  std::string name, version;
  bool is_open, is_in_image;
  std::set<std::pair<std::string, const Object*>> exports{};  // a package, and a reader or else one of these:
  static inline const Object* const everyone = nullptr;
  static inline const auto* const all_unnamed = from_address<const Object>(1);
};

// Each function takes the VM's lock. Packages are named as in class files.
class Modules {
 public:
  explicit Modules(const JdkImage& jdk) : jdk_(jdk) {}

  // Throws JavaException if the loader has one of the packages in another module.
  void define(NamedModule module, std::span<const std::string> packages);
  void forget(const ClassLoader* unloaded);
  // An export to one unnamed module opens linking to them all, though not reflection.
  void add_export(const Object* module, std::string package, const Object* reader);

  const NamedModule* of(const Klass& klass) const;  // null for an unnamed one, and for all before the boot
  bool is_on_module_path(std::string_view package) const;
  // The boot layer leaves out some of the JDK's, such as those that are incubating.
  bool has_jdk_module(std::string_view name) const;
  bool is_exported(const Klass& target, const Klass& reader);

  // As HotSpot ends its messages: "A is in unnamed module of loader 'app'; B is in module java.base of ...".
  std::string describe(const Klass& a, const Klass& b) const;

  std::atomic<bool> has_booted = false;

 private:
  std::string describe(const Klass& klass) const;

  const JdkImage& jdk_;
  std::map<const Object*, NamedModule> by_object_;
  std::map<std::string, const NamedModule*, std::less<>> in_image_;                      // by name
  std::map<std::pair<const ClassLoader*, std::string>, const NamedModule*> by_package_;  // of all others
  std::map<std::string_view, std::set<std::string_view>> public_packages_;               // by module of the image
};

}  // namespace mda::jit
