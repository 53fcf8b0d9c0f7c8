// Class loaders, as programs see them. The VM itself loads from the JDK and the class path, on behalf of the JDK's
// three loaders, whose objects are made on first use.
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>

namespace mda::jit {
namespace {

std::string internal_name(Object* name) {
  const std::string text = to_modified_utf8(name);
  return text.find('/') == text.npos ? slashed(text) : "";
}

std::string_view package_in(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == class_name.npos ? 0 : slash);
}

// What one of the JDK's loaders answers. Those above the application's see nothing of the class path.
Klass* find_built_in(Object* loader, const std::string& name) {
  if (loader != nullptr && loader == app_loader()) return runtime().classes().try_load(name);
  const bool is_jdks = name.starts_with('[') || !runtime().jdk().module_of(package_in(name)).empty();
  Klass* klass = is_jdks ? runtime().classes().try_load(name) : runtime().classes().peek(name);
  return klass != nullptr && !is_on_class_path(*klass) ? klass : nullptr;
}

Object* mirror_or_null(Klass* klass) { return klass != nullptr ? mirror_of(*klass) : nullptr; }

Object* class_for_name(Object* name, bool initialize_it, Object* loader) {
  Object* absence = nullptr;
  ClassLoader* own = ClassLoader::of(loader);
  Klass* klass = own != nullptr ? runtime().classes().try_load(internal_name(name), own, absence)
                                : find_built_in(loader, internal_name(name));
  if (absence != nullptr) throw JavaException(absence);
  if (klass == nullptr) throw_java("java/lang/ClassNotFoundException", to_utf8(name));
  if (initialize_it) initialize(*klass);
  return mirror_of(*klass);
}

// Were the answer null, one of the JDK's loaders would go on to define a class that is the VM's to load.
Object* find_loaded_class(Object* loader, Object* name) {
  const std::string wanted = internal_name(name);
  ClassLoader* own = ClassLoader::of(loader);
  const bool is_javas_to_load = own != nullptr || runtime().modules().is_on_module_path(package_in(wanted));
  return mirror_or_null(is_javas_to_load ? runtime().classes().peek(wanted, own) : find_built_in(loader, wanted));
}

Classes::Definition definition_for(Object* loader, std::string_view name) {
  ClassLoader* own = ClassLoader::of(loader);
  const std::string_view module = own == nullptr ? runtime().jdk().module_of(package_in(name)) : "";
  return {name, loader == nullptr || !module.empty() ? Klass::Origin::jdk : Klass::Origin::user, module, own};
}

Object* with_domain(Klass& klass, Object* domain) {
  if (domain != nullptr) klass.protection_domain = runtime().heap().pin(domain, klass.roots);
  return mirror_of(klass);
}

Object* define_class(Object* loader, Object* name, Bytes bytes, Object* domain) {
  return with_domain(define_for_loader(loader, name != nullptr ? slashed(to_modified_utf8(name)) : "", bytes), domain);
}

Object* define_by_lookup(Object* loader, Object* lookup, Object* name, Bytes bytes, Object* domain, bool initialize_it,
                         int32_t flags, Object* class_data) {
  constexpr int32_t nestmate = 1, hidden = 2, strong = 4;
  const std::string wanted = name != nullptr ? slashed(to_modified_utf8(name)) : "";
  Classes::Definition definition = definition_for(loader, wanted);
  definition.is_hidden = (flags & hidden) != 0;
  definition.host = (flags & nestmate) != 0 ? &klass_of(lookup) : nullptr;
  Heap& heap = runtime().heap();
  if (definition.is_hidden && (flags & strong) == 0) definition.roots = &heap.new_class_roots();
  Klass& klass = runtime().classes().define(bytes, definition);
  if (definition.roots != nullptr) {
    heap.pin(lookup, klass.roots);
    klass.roots->key = mirror_of(klass);
  }
  loader_field(klass) = loader;
  Object* mirror = with_domain(klass, domain);
  field<Object*>(mirror, "classData") = class_data;
  if (initialize_it) initialize(klass);
  return mirror;
}

// By now the program may have changed the property from which the JDK takes the class path.
void make_built_in_loaders() {
  call<void>(original<"jdk/internal/loader/ClassLoaders", "<clinit>">());
  Object* path = call_static("jdk/internal/misc/VM", "getSavedProperty", intern("java.class.path"));
  if (path != call_static("java/lang/System", "getProperty(Ljava/lang/String;)", intern("java.class.path")) &&
      !to_utf8(path).empty())
    call_virtual<void>(app_loader(), "setClassPath",
                       construct("jdk/internal/loader/URLClassPath", "(Ljava/lang/String;Z)", path, false));
}

Object* nearest_user_loader() {
  Klass* nearest = nullptr;
  walk_own_stack([&](const JavaMethod& method, int) {
    if (method.holder->origin == Klass::Origin::user) nearest = method.holder;
    return nearest == nullptr;
  });
  return nearest != nullptr ? loader_of(*nearest) : nullptr;
}

}  // namespace

Ref<Object>& loader_field(Klass& klass) {
  return known_field<Object*, "java/lang/Class", "classLoader">(mirror_of(klass));
}
Object* url_of(const Klass& klass) { return call_static(loaders_class, "toFileURL", new_string(klass.location)); }

Object* app_loader() {
  initialize(known<"jdk/internal/loader/ClassLoaders">());
  return known_field<Object*, "jdk/internal/loader/ClassLoaders", "APP_LOADER">(nullptr);
}

Object* system_loader() {
  Object* chosen = known_field<Object*, "java/lang/ClassLoader", "scl">(nullptr);
  return chosen != nullptr ? chosen : app_loader();
}

Object* loader_of(Klass& klass) {
  if (klass.loader != nullptr) return klass.loader->object;
  if (is_on_class_path(klass)) return app_loader();
  if (klass.location == "java.base") return nullptr;
  if (klass.is_array() || klass.is_generated) return loader_of(klass.is_array() ? *klass.element : *klass.host);
  if (!klass.location.empty()) module_of(klass);
  return loader_field(klass);
}

Object* protection_domain_of(Klass& klass) {
  if (klass.is_generated) return protection_domain_of(*klass.host);
  if (!is_on_class_path(klass) || klass.protection_domain != nullptr) return klass.protection_domain;
  const LoaderWork trusted;
  Object* source =
      construct("java/security/CodeSource", "(Ljava/net/URL;[Ljava/security/CodeSigner;)", url_of(klass), nullptr);
  return klass.protection_domain = runtime().heap().pin(
             call_virtual(app_loader(), "getProtectionDomain(Ljava/security/CodeSource;)", source));
}

Klass& define_for_loader(Object* loader, std::string_view name, Bytes bytes) {
  Klass& klass = runtime().classes().define(bytes, definition_for(loader, name));
  loader_field(klass) = loader;
  return klass;
}

void ask_module_path(std::string_view class_name) {
  call(original<"jdk/internal/loader/BuiltinClassLoader", "loadClassOrNull(Ljava/lang/String;Z">(), app_loader(),
       new_string(dotted(class_name)), false);
}

void add_loader_natives(Natives& natives) {
  static constexpr auto own_loader = [](Object* self) { return loader_of(klass_of(self)); };
  static constexpr auto own_domain = [](Object* self) { return protection_domain_of(klass_of(self)); };
  natives.in("java/lang/Class")
      .add("forName0",
           [](Object* name, bool initialize_it, Object* loader) { return class_for_name(name, initialize_it, loader); })
      .add("getClassLoader0", own_loader)
      .add("getClassLoader()", own_loader)
      .since(21)
      .add("getProtectionDomain0", own_domain)
      .until(21)
      .wrap("getProtectionDomain",
            [](Object* self) {
              field<Object*>(self, "protectionDomain") = own_domain(self);
              return call(original<"java/lang/Class", "getProtectionDomain">(), self);
            })
      .since(25);
  natives.in("jdk/internal/misc/VM").add("latestUserDefinedLoader0", [] { return nearest_user_loader(); });
  natives.in(loaders_class).wrap("<clinit>", [] { make_built_in_loaders(); }).before("<clinit>", reach_properties);
  natives.in("java/lang/ClassLoader")
      .no_op("registerNatives")
      .add("getSystemClassLoader", [] { return system_loader(); })
      .add("findBootstrapClass(",
           [](Object* name) { return mirror_or_null(find_built_in(nullptr, internal_name(name))); })
      .add("findLoadedClass0", [](Object* self, Object* name) { return find_loaded_class(self, name); })
      .add("defineClass1",
           [](Object* loader, Object* name, Array* bytes, int32_t offset, int32_t length, Object* domain) {
             return define_class(loader, name, byte_range(bytes, offset, length), domain);
           })
      .add("defineClass2",
           [](Object* loader, Object* name, Object* buffer, int32_t offset, uint32_t length, Object* domain) {
             return define_class(loader, name, {field<const uint8_t*>(buffer, "address") + offset, length}, domain);
           })
      .add("defineClass0", [](Object* loader, Object* lookup, Object* name, Array* bytes, int32_t offset,
                              int32_t length, Object* domain, bool initialize_it, int32_t flags, Object* class_data) {
        return define_by_lookup(loader, lookup, name, byte_range(bytes, offset, length), domain, initialize_it, flags,
                                class_data);
      });
  natives.in("jdk/internal/loader/BuiltinClassLoader")
      .add("loadClassOrNull(Ljava/lang/String;Z", [](Object* self, Object* name) {
        const std::string wanted = internal_name(name);
        return wanted.starts_with('[') ? nullptr : mirror_or_null(find_built_in(self, wanted));
      });
  natives.in("jdk/internal/loader/BootLoader")
      .before("<clinit>", reach_properties)
      .no_op("setBootLoaderUnnamedModule0");
}

}  // namespace mda::jit
