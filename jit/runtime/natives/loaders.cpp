// Class loaders and modules, as far as programs can see them. The VM itself loads from the JDK and the class path; the
// JDK's application loader is made on first use. All of the JDK's classes appear to be the boot loader's.
#include <fmt/core.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/jit/runtime/modules.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

constexpr std::string_view loaders_class = "jdk/internal/loader/ClassLoaders";

// An empty name stands for the class path's module.
Object* module_object(std::string_view name) {
  static std::unordered_map<std::string, Object*> modules;
  const VmLock lock;
  Object*& module = modules[std::string{name}];
  if (!module) {
    Heap& heap = runtime().heap();
    module = heap.pin(heap.new_object(known<"java/lang/Module">()));
    if (!name.empty()) field<Object*>(module, "name") = intern(name);
  }
  return module;
}

std::string module_name(Object* module) {
  Object* name = field<Object*>(module, "name");
  return name ? to_utf8(name) : "";
}

bool is_jdk_module(Object* module) {
  return field<Object*>(module, "name") && module == module_object(module_name(module));
}

Object* app_loader() { return static_field<Object*>(initialized_class(loaders_class), "APP_LOADER"); }
Object* loader_of(const Klass& klass) {
  return klass.loader != nullptr ? klass.loader->object : klass.origin == Klass::Origin::user ? app_loader() : nullptr;
}

void make_builtin_loaders() {
  call<void>(original<"jdk/internal/loader/ClassLoaders", "<clinit>">());
  field<Object*>(app_loader(), "unnamedModule") = module_object({});
  field<Object*>(module_object({}), "loader") = app_loader();
}

std::string internal_name(Object* name) {
  const std::string text = to_modified_utf8(name);
  return text.find('/') == text.npos ? slashed(text) : "";
}

Object* find_class(Object* name, bool user_too) {
  Klass* klass = runtime().classes().try_load(internal_name(name));
  return klass && (user_too || klass->origin == Klass::Origin::jdk) ? mirror_of(*klass) : nullptr;
}

Object* class_for_name(Object* name, bool initialize_it, Object* loader) {
  Object* absence = nullptr;
  ClassLoader* own = ClassLoader::of(loader);
  Klass* klass = runtime().classes().try_load(internal_name(name), own, absence);
  if (absence != nullptr) throw JavaException(absence);
  if (klass == nullptr || (own == nullptr && klass->origin == Klass::Origin::user && loader != app_loader()))
    throw_java("java/lang/ClassNotFoundException", to_utf8(name));
  if (initialize_it) initialize(*klass);
  return mirror_of(*klass);
}

Object* find_loaded_class(Object* loader, Object* name) {
  Klass* klass = runtime().classes().peek(internal_name(name), ClassLoader::of(loader));
  const bool is_visible = klass != nullptr && (ClassLoader::of(loader) != nullptr || loader_of(*klass) == loader);
  return is_visible ? mirror_of(*klass) : nullptr;
}

Object* define_for_loader(Object* loader, Object* name, Bytes bytes, Object* domain) {
  Klass& klass = runtime().classes().define(bytes, name != nullptr ? slashed(to_modified_utf8(name)) : "",
                                            loader ? Klass::Origin::user : Klass::Origin::jdk, ClassLoader::of(loader));
  if (domain != nullptr) klass.protection_domain = runtime().heap().pin(domain);
  return mirror_of(klass);
}

Object* protection_domain(const Klass& klass) {
  if (klass.host != nullptr) return protection_domain(*klass.host);
  if (klass.origin == Klass::Origin::jdk || klass.location.empty()) return klass.protection_domain;
  Object* url = call_static(loaders_class, "toFileURL", new_string(klass.location));
  Object* source = construct("java/security/CodeSource", "(Ljava/net/URL;[Ljava/security/CodeSigner;)", url, nullptr);
  return call_virtual(app_loader(), "getProtectionDomain(Ljava/security/CodeSource;)", source);
}

Object* nearest_user_loader() {
  const Klass* nearest = nullptr;
  walk_own_stack([&](const JavaMethod& method, int) {
    if (method.holder->origin == Klass::Origin::user) nearest = method.holder;
    return nearest == nullptr;
  });
  return nearest != nullptr ? loader_of(*nearest) : nullptr;
}

Object* jdk_resource_stream(Object* module, Object* name) {
  const auto bytes = runtime().jdk().find(to_utf8(module), to_utf8(name));
  return bytes ? construct("java/io/ByteArrayInputStream", "([B)", new_byte_array(*bytes)) : nullptr;
}

Object* jdk_resource_url(std::string_view module, const std::string& name) {
  if (!runtime().jdk().find(module, name)) return nullptr;
  return construct("java/net/URL", "(Ljava/lang/String;)", new_string(fmt::format("jrt:/{}/{}", module, name)));
}

Object* descriptor_of_module(Object* module) {
  Ref<Object>& descriptor = field<Object*>(module, "descriptor");
  if (!descriptor && is_jdk_module(module))
    if (Object* stream = jdk_resource_stream(field<Object*>(module, "name"), intern("module-info.class")))
      descriptor = call_static("java/lang/module/ModuleDescriptor", "read(Ljava/io/InputStream;)", stream);
  return descriptor;
}

bool is_exported_or_open(Object* module, Object* package, Object* reader, bool open) {
  if (module == reader || !is_jdk_module(module)) return true;
  const ModuleInfo& info = module_info(module_name(module));
  const std::string name = slashed(to_utf8(package)), reader_name = module_name(reader);
  return ModuleInfo::grants(info.opens, name, reader_name) ||
         (!open && ModuleInfo::grants(info.exports, name, reader_name));
}

// The providers that the JDK's modules declare. Those on the class path are ServiceLoader's own business.
Object* jdk_providers(Object* lookup, Object* loader) {
  Object* list = construct("java/util/ArrayList", "()");
  if (!loader) {
    const std::string service = slashed(to_utf8(field<Object*>(field<Object*>(lookup, "this$0"), "serviceName")));
    static const std::vector<std::string> modules = runtime().jdk().modules();
    for (const std::string& module : modules) {
      const auto& provides = module_info(module).provides;
      const auto providers = provides.find(service);
      if (providers == provides.end()) continue;
      for (const std::string_view provider : providers->second)
        call_virtual(list, "add(Ljava/lang/Object;)",
                     construct("jdk/internal/module/ServicesCatalog$ServiceProvider", "(", module_object(module),
                               new_string(dotted(provider))));
    }
  }
  return call_virtual(list, "iterator()");
}

void add_module_natives(Natives& natives) {
  natives.in("java/lang/Module")
      .add("<clinit>",
           [] {
             Klass& klass = known<"java/lang/Module">();
             for (const char* name : {"ALL_UNNAMED_MODULE", "EVERYONE_MODULE"})
               static_field<Object*>(klass, name) = runtime().heap().new_object(klass);
           })
      .add("getClassLoader",
           [](Object* self) -> Object* {
             return self == module_object({}) ? app_loader() : field<Object*>(self, "loader");
           })
      .add("getDescriptor", [](Object* self) { return descriptor_of_module(self); })
      .wrap("getPackages",
            [](Object* self) {
              descriptor_of_module(self);
              return call(original<"java/lang/Module", "getPackages">(), self);
            })
      .add("implIsExportedOrOpen", [](Object* self, Object* package, Object* reader,
                                      bool open) { return is_exported_or_open(self, package, reader, open); })
      .leaf("canRead", [] { return true; })
      .leaf("canUse", [] { return true; })
      .leaf("addUses", [](Object* self) { return self; })
      .no_op("implAddUses")
      .no_op("implAddExportsOrOpens")
      .no_op("defineModule0");
  natives.in("java/lang/ModuleLayer").add("boot", [] { return call_static("java/lang/ModuleLayer", "empty"); });
  natives.in("java/util/ServiceLoader").add("inExplicitModule", [](Object*, Object* mirror) {
    return klass_of(mirror).origin == Klass::Origin::jdk;
  });
  natives.in("java/util/ServiceLoader$ModuleServicesLookupIterator")
      .add("iteratorFor", [](Object* self, Object* loader) { return jdk_providers(self, loader); });
}

void add_boot_loader_natives(Natives& natives) {
  natives.in("jdk/internal/loader/BootLoader")
      .add("<clinit>",
           [] {
             Klass& klass = known<"jdk/internal/loader/BootLoader">();
             static_field<Object*>(klass, "JLA") =
                 call_static("jdk/internal/access/SharedSecrets", "getJavaLangAccess");
             static_field<Object*>(klass, "UNNAMED_MODULE") =
                 construct("java/lang/Module", "(Ljava/lang/ClassLoader;)", nullptr);
             static_field<Object*>(klass, "CLASS_LOADER_VALUE_MAP") =
                 construct("java/util/concurrent/ConcurrentHashMap", "()");
           })
      .no_op("loadLibrary")
      .no_op("hasClassPath")
      .no_op("getSystemPackageLocation")
      .add("getSystemPackageNames", [] { return new_string_array({}); })
      .add("definePackage",
           [](Object* mirror) {
             return call_virtual(call_static(loaders_class, "bootLoader"), "definePackage(Ljava/lang/Class;)", mirror);
           })
      .add("findResourceAsStream", [](Object* module, Object* name) { return jdk_resource_stream(module, name); })
      .add("findResource(Ljava/lang/String;L",
           [](Object* module, Object* name) { return jdk_resource_url(to_utf8(module), to_utf8(name)); })
      .add("findResource(Ljava/lang/String;)", [](Object* name) {
        // Of a module's resources, only class files are open to all.
        const std::string path = to_utf8(name);
        return path.ends_with(".class")
                   ? jdk_resource_url(runtime().jdk().module_of(path.substr(0, path.rfind('/'))), path)
                   : nullptr;
      });
  natives.in("jdk/internal/jimage/NativeImageBuffer").add("getNativeMap", [] {
    const Bytes image = runtime().jdk().bytes();
    return construct("java/nio/DirectByteBuffer", "(JI)", image.data(), image.size());
  });
}

}  // namespace

void add_loader_natives(Natives& natives) {
  natives.in("java/lang/Class")
      .add("forName0",
           [](Object* name, bool initialize_it, Object* loader) { return class_for_name(name, initialize_it, loader); })
      .add("getClassLoader0", [](Object* self) { return loader_of(klass_of(self)); })
      .add("getProtectionDomain0", [](Object* self) { return protection_domain(klass_of(self)); })
      .leaf("desiredAssertionStatus",
            [](Object* self) { return runtime().options().assertions && klass_of(self).origin == Klass::Origin::user; })
      .add("getModule", [](Object* self) -> Object* {
        Ref<Object>& module = known_field<Object*, "java/lang/Class", "module">(self);
        const Klass& klass = klass_of(self);
        if (!module) {
          initialize(known<"java/lang/Module">());
          const bool is_users = klass.origin == Klass::Origin::user;
          module = is_users && klass.loader != nullptr ? call_virtual(klass.loader->object, "getUnnamedModule")
                                                       : module_object(is_users ? "" : klass.location);
        }
        return module;
      });
  natives.in("jdk/internal/misc/VM").add("latestUserDefinedLoader0", [] { return nearest_user_loader(); });
  natives.in(loaders_class).wrap("<clinit>", [] { make_builtin_loaders(); });
  natives.in("java/lang/ClassLoader")
      .add("getSystemClassLoader", [] { return app_loader(); })
      .add("findBootstrapClass", [](Object* name) { return find_class(name, false); })
      .add("findLoadedClass0", [](Object* self, Object* name) { return find_loaded_class(self, name); })
      .add("defineClass1",
           [](Object* loader, Object* name, Array* bytes, int32_t offset, int32_t length, Object* domain) {
             return define_for_loader(loader, name, byte_range(bytes, offset, length), domain);
           })
      .add("defineClass2",
           [](Object* loader, Object* name, Object* buffer, int32_t offset, int32_t length, Object* domain) {
             const auto* start =
                 from_address<uint8_t>(static_cast<uintptr_t>(field<int64_t>(buffer, "address") + offset));
             return define_for_loader(loader, name, {start, static_cast<size_t>(length)}, domain);
           })
      .add("defineClass0", [] { runtime().unsupported("defining classes through a Lookup"); });
  natives.in("jdk/internal/loader/BuiltinClassLoader").add("loadClassOrNull", [](Object* self, Object* name) {
    return to_utf8(name).starts_with('[') ? nullptr : find_class(name, self == app_loader());
  });
  natives.in("java/lang/Thread").add("getContextClassLoader", [](Object* self) {
    // Making a Thread asks for this, and need not bring the loaders about: null stands for the application's.
    Object* loader = field<Object*>(self, "contextClassLoader");
    const JavaMethod* caller = loader ? nullptr : calling_method(1);
    return loader || (caller && caller->holder == &known<"java/lang/Thread">()) ? loader : app_loader();
  });
  add_module_natives(natives);
  add_boot_loader_natives(natives);
}

}  // namespace mda::jit
