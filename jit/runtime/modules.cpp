// Which module a class is in, and what that exports.
#include <fmt/core.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>

namespace mda::jit {
namespace {

// From the Module attribute (JVMS 4.7.25).
std::set<std::string_view> unqualified_exports(Bytes module_info) {
  const ClassFile file{module_info};
  ByteReader reader{file.attribute("Module").value_or(Bytes{})};
  reader.take(6);                        // name, flags and version
  reader.take(size_t{reader.u2()} * 6);  // requires
  std::set<std::string_view> packages;
  for (size_t rows = reader.u2(); rows > 0; --rows) {
    const std::string_view package = file.pool.module_or_package(reader.u2());
    reader.u2();
    if (reader.take(size_t{reader.u2()} * 2).empty()) packages.insert(package);
  }
  return packages;
}

bool is_in_image(const Klass& klass) { return klass.origin == Klass::Origin::jdk && !klass.location.empty(); }

}  // namespace

void Modules::define(NamedModule module, std::span<const std::string> packages) {
  const VmLock lock;
  const ClassLoader* loader = module.loader;
  // The JDK's three loaders share a name space, in which its own Java code has ruled out clashes.
  for (const std::string& package : packages)
    if (const auto other = by_package_.find({loader, package}); loader != nullptr && other != by_package_.end())
      throw_java("java/lang/IllegalStateException",
                 fmt::format("Package {} for module {} is already in another module, {}, defined to the class loader",
                             dotted(package), module.name, other->second->name));
  const NamedModule& added = by_object_.try_emplace(module.object, std::move(module)).first->second;
  if (added.is_in_image) return void(in_image_.emplace(added.name, &added));
  for (const std::string& package : packages) by_package_.emplace(std::pair{loader, package}, &added);
}

void Modules::forget(const ClassLoader* unloaded) {
  const VmLock lock;
  for (auto row = by_package_.lower_bound({unloaded, {}}); row != by_package_.end() && row->first.first == unloaded;)
    row = by_package_.erase(row);
  std::erase_if(by_object_, [&](const auto& row) { return row.second.loader == unloaded; });
}

void Modules::add_export(const Object* module, std::string package, const Object* reader) {
  const VmLock lock;
  if (reader != NamedModule::everyone && !by_object_.contains(reader)) reader = NamedModule::all_unnamed;
  if (const auto found = by_object_.find(module); found != by_object_.end())
    found->second.exports.emplace(std::move(package), reader);
}

const NamedModule* Modules::of(const Klass& klass) const {
  const VmLock lock;
  const auto find_in = [](const auto& table, const auto& key) {
    const auto found = table.find(key);
    return found != table.end() ? found->second : nullptr;
  };
  if (is_in_image(klass)) return find_in(in_image_, klass.location);
  return klass.location.empty() ? find_in(by_package_, std::pair{klass.loader, std::string{klass.package()}}) : nullptr;
}

bool Modules::is_on_module_path(std::string_view package) const {
  const VmLock lock;
  return !by_package_.empty() && by_package_.contains({nullptr, std::string{package}});
}

bool Modules::has_jdk_module(std::string_view name) const {
  const VmLock lock;
  return has_booted ? in_image_.contains(name) : !name.starts_with("jdk.incubator.");
}

bool Modules::is_exported(const Klass& target, const Klass& reader) {
  const VmLock lock;
  if (is_in_image(target)) {
    const auto [entry, is_new] = public_packages_.try_emplace(target.location);
    if (const auto bytes = is_new ? jdk_.find(target.location, "module-info.class") : std::nullopt)
      entry->second = unqualified_exports(*bytes);
    if (entry->second.contains(target.package())) return true;
  }
  const NamedModule *module = of(target), *own = of(reader);
  if (module == nullptr) return !is_in_image(target);
  const auto grants = [&](const Object* to) { return module->exports.contains({std::string{target.package()}, to}); };
  if (module == own || module->is_open || grants(NamedModule::everyone)) return true;
  if (own != nullptr) return grants(own->object);
  return grants(NamedModule::all_unnamed);
}

std::string Modules::describe(const Klass& klass) const {
  if (is_in_image(klass)) return fmt::format("module {} of loader 'bootstrap'", klass.location);
  const NamedModule* module = of(klass);
  return fmt::format("{} of loader {}", module != nullptr ? "module " + module->name : "unnamed module",
                     klass.loader != nullptr
                         ? to_utf8(known_field<Object*, "java/lang/ClassLoader", "nameAndId">(klass.loader->object))
                         : "'app'");
}

std::string Modules::describe(const Klass& a, const Klass& b) const {
  const std::string first = describe(a), second = describe(b);
  if (first == second) return fmt::format("{} and {} are in {}", a.binary_name(), b.binary_name(), first);
  return fmt::format("{} is in {}; {} is in {}", a.binary_name(), first, b.binary_name(), second);
}

}  // namespace mda::jit
