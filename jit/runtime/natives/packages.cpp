// The Package objects of the classes that the VM loads itself.
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>

#include <set>

namespace mda::jit {
namespace {

// The JDK's loader would have defined each package, from its jar's manifest, along with its first class.
void define_class_path_packages() {
  const LoaderWork trusted;
  static size_t next = 0;
  static auto& defined = *new std::set<std::string_view>;
  for (const VmLock lock; next < runtime().classes().all().size();) {
    const Klass& klass = *runtime().classes().all()[next++];
    if (!is_on_class_path(klass) || klass.package().empty() || !defined.insert(klass.package()).second) continue;
    const std::string_view text = runtime().class_path().manifest_of(klass.location);
    Object* manifest = text.empty()
                           ? nullptr
                           : construct("java/util/jar/Manifest", "(Ljava/io/InputStream;)",
                                       construct("java/io/ByteArrayInputStream", "([B)", new_byte_array(text)));
    call_virtual(app_loader(), "defineOrCheckPackage", new_string(dotted(klass.package())), manifest,
                 manifest != nullptr ? url_of(klass) : nullptr);
  }
}

Object* package_of(Klass& klass) {
  if (klass.is_array() || klass.is_primitive()) return nullptr;
  if (is_on_class_path(klass)) define_class_path_packages();
  Object* loader = loader_of(klass);
  return call_virtual(loader != nullptr ? loader : call_static(loaders_class, "bootLoader"),
                      "definePackage(Ljava/lang/Class;)", mirror_of(klass));
}

template <Literal selector, class... Args>
Object* with_packages(Object* loader, Args... arguments) {
  if (loader == app_loader()) define_class_path_packages();
  return call(original<"java/lang/ClassLoader", selector>(), loader, arguments...);
}

// By package: the modules of the boot loader's classes.
std::map<std::string, std::string> boot_packages() {
  std::vector<Klass*> classes;
  if (const VmLock lock; true) classes.assign(runtime().classes().all().begin(), runtime().classes().all().end());
  std::map<std::string, std::string> packages;
  for (Klass* klass : classes)
    if (klass->origin == Klass::Origin::jdk && klass->file != nullptr && !klass->location.empty() &&
        loader_of(*klass) == nullptr)
      packages.emplace(klass->package(), klass->location);
  return packages;
}

}  // namespace

void add_package_natives(Natives& natives) {
  natives.in("java/lang/Class").add("getPackage()", [](Object* self) { return package_of(klass_of(self)); });
  natives.in("java/lang/ClassLoader")
      .wrap("getDefinedPackage(",
            [](Object* self, Object* name) { return with_packages<"getDefinedPackage(">(self, name); })
      .wrap("packages", [](Object* self) { return with_packages<"packages">(self); });
  natives.in("jdk/internal/loader/BootLoader")
      .add("getSystemPackageLocation",
           [](Object* name) -> Object* {
             const auto packages = boot_packages();
             const auto found = packages.find(to_modified_utf8(name));
             return found != packages.end() ? new_string("jrt:/" + found->second) : nullptr;
           })
      .add("getSystemPackageNames", [] {
        return new_object_array(known<"java/lang/String">(), boot_packages(),
                                [](const auto& row) { return new_string(row.first); });
      });
}

}  // namespace mda::jit
