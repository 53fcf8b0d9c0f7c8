// The way between a loader's record and its Java object.
#include <fmt/core.h>
#include <mda/jit/runtime/class_loader.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>
#include <mda/jit/runtime/threads/monitors.h>

namespace mda::jit {

ClassLoader* ClassLoader::of(Object* loader) {
  if (loader == nullptr || is_instance(loader, "jdk/internal/loader/BuiltinClassLoader")) return nullptr;
  static auto& records = *new std::unordered_map<Object*, ClassLoader*>;
  static auto& namesakes = *new std::unordered_map<std::string, size_t>{{"bootstrap", 1}, {"platform", 1}, {"app", 1}};
  const VmLock lock;
  if (const auto known = records.find(loader); known != records.end()) return known->second;
  Object* given = known_field<Object*, "java/lang/ClassLoader", "name">(loader);
  const std::string name = given != nullptr ? to_utf8(given) : "",
                    label = given != nullptr ? name : loader->klass().java_name();
  const size_t number = ++namesakes[label];
  ClassRoots& roots = runtime().heap().new_class_roots();
  auto* record = runtime().low().make<ClassLoader>(
      ClassLoader{loader, roots, name, number == 1 ? label : fmt::format("{}#{}", label, number), {}});
  roots.key = runtime().heap().pin(loader, &roots);
  roots.on_unload = [record] {
    records.erase(std::exchange(record->object, nullptr));
    record->classes = ClassTable{};
    runtime().modules().forget(record);
  };
  return records[loader] = record;
}

Klass* ClassLoader::ask_for(std::string_view name, Object*& absence) const {
  const auto ask = [&] { return call_virtual(object, "loadClass(Ljava/lang/String;)", new_string(dotted(name))); };
  const VmLock::Released unlocked;
  try {
    Object* mirror = nullptr;
    if (known_field<Object*, "java/lang/ClassLoader", "parallelLockMap">(object) != nullptr) {
      mirror = ask();
    } else {
      const Synchronized one_at_a_time{object};
      mirror = ask();
    }
    return mirror != nullptr && klass_of(mirror).name == name ? &klass_of(runtime().heap().pin(mirror, &roots))
                                                              : nullptr;
  } catch (const JavaException& failure) {
    if (!is_instance(failure.throwable, "java/lang/ClassNotFoundException")) throw;
    absence = failure.throwable;
    return nullptr;
  }
}

}  // namespace mda::jit
