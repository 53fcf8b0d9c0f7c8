// Boots the JDK's module system on first use, and hears from it of each module.
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>

namespace mda::jit {
namespace {

constexpr std::string_view base_name = "java.base";

// Most checks of access only compare it with another, so it exists before the boot fills it in.
Object* base_module() {
  static std::atomic<Object*> base;
  return made_once(base, [] {
    Object* module = runtime().heap().pin(allocate_instance(known<"java/lang/Module">()));
    field<Object*>(module, "name") = intern(base_name);
    field<bool>(module, "enableNativeAccess") = true;
    return module;
  });
}

// What the program has set is no option of the module system's. Returns a map of those that it has removed.
Object* take_late_options(Object* properties) {
  Object* taken = construct("java/util/HashMap", "()");
  Object* entries = field<Object*>(properties, "map");
  for (Object* key : call_virtual<Array*>(call_virtual(entries, "keySet()"), "toArray()")->elements<Object*>()) {
    const std::string name = &key->klass() == &known<"java/lang/String">() ? to_utf8(key) : "";
    if (name.starts_with("jdk.module.") && runtime().property(name) == nullptr)
      call_virtual(taken, "put(", key, call_virtual(entries, "remove(Ljava/lang/Object;)", key));
  }
  return taken;
}

void boot_modules() {
  app_loader();
  Object* properties = call_static("java/lang/System", "getProperties");
  Object* set_aside = take_late_options(properties);
  Object* layer = call_static("jdk/internal/module/ModuleBootstrap", "boot()");
  call_virtual<void>(properties, "putAll", set_aside);
  static_field<Object*>(known<"java/lang/System">(), "bootLayer") = layer;
  runtime().modules().has_booted = true;
}

void define_module(Object* module, bool is_open, Object* version, Object* location, Array* package_names) {
  const std::string name = to_utf8(field<Object*>(module, "name"));
  ClassLoader* loader = ClassLoader::of(field<Object*>(module, "loader"));
  if (name == base_name) {
    field<Object*>(base_module(), "descriptor") = field<Object*>(module, "descriptor");
    module = base_module();
  }
  const bool is_in_image = loader == nullptr && location != nullptr && to_utf8(location).starts_with("jrt:/");
  std::vector<std::string> packages;
  if (!is_in_image)
    for (Object* package : package_names->elements<Object*>()) packages.push_back(slashed(to_modified_utf8(package)));
  runtime().modules().define({runtime().heap().pin(module, loader != nullptr ? &loader->roots : nullptr), loader, name,
                              version != nullptr ? to_utf8(version) : "", is_open, is_in_image},
                             packages);
}

void add_export(Object* module, Object* package, const Object* reader) {
  runtime().modules().add_export(module, slashed(to_modified_utf8(package)), reader);
}

Object* find_module(Klass& klass) {
  if (klass.location == base_name) return base_module();
  if (klass.origin == Klass::Origin::jdk && !klass.location.empty()) reach_modules();
  if (const NamedModule* named = runtime().modules().of(klass)) return named->object;
  Object* loader = loader_of(klass);
  return loader != nullptr ? field<Object*>(loader, "unnamedModule")
                           : call_static("jdk/internal/loader/BootLoader", "getUnnamedModule");
}

}  // namespace

bool reach_modules() {
  static constinit Stage stage{"the boot layer", boot_modules};
  return stage.reach();
}

Object* module_of(Klass& klass) {
  Ref<Object>& module = known_field<Object*, "java/lang/Class", "module">(mirror_of(klass));
  if (module) return module;
  Object* found = klass.is_array() ? module_of(*klass.element) : find_module(klass);
  // Some methods of Class read that field once they have the module.
  loader_field(klass) = field<Object*>(found, "loader");
  return module = found;
}

void add_module_natives(Natives& natives) {
  natives.in("java/lang/Class").add("getModule", [](Object* self) { return module_of(klass_of(self)); });
  natives.in("java/lang/Module").before("", reach_modules);
  for (const char* name :
       {"<clinit>", "<init>", "isNamed", "getName", "getClassLoader", "toString", "implAddEnableNativeAccess"})
    natives.exempt(name);
  natives
      .add("defineModule0", [](Object* module, bool is_open, Object* version, Object* location,
                               Array* packages) { define_module(module, is_open, version, location, packages); })
      .no_op("addReads0")
      .add("addExports0", [](Object* from, Object* package, Object* to) { add_export(from, package, to); })
      .add("addExportsToAll0", [](Object* from, Object* package) { add_export(from, package, NamedModule::everyone); })
      .add("addExportsToAllUnnamed0",
           [](Object* from, Object* package) { add_export(from, package, NamedModule::all_unnamed); });
  natives.in("java/lang/ModuleLayer").before("boot", reach_modules).before("layers(L", reach_modules);
  natives.in("jdk/internal/module/ServicesCatalog")
      .before("getServicesCatalog", reach_modules)
      .before("getServicesCatalogOrNull", reach_modules);
  natives.in("jdk/internal/loader/BuiltinClassLoader");
  for (const char* name : {"findResource", "findResources", "findResourceAsStream", "findClass"})
    natives.before(name, reach_modules);
  natives.in("jdk/internal/loader/ArchivedClassLoaders").no_op("archive");
  // The image is mapped already.
  natives.in("jdk/internal/jimage/NativeImageBuffer").no_op("<clinit>").add("getNativeMap", [](Object* path) {
    const Bytes image = runtime().jdk().bytes();
    const bool is_own = to_utf8(path) == runtime().jdk().home() + "/lib/modules";
    return is_own ? new_direct_buffer(image.data(), std::ssize(image)) : nullptr;
  });
}

}  // namespace mda::jit
