// Finds, checks and defines classes (JVMS 5.3).
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/class_layout.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>
#include <mda/layout/error.h>

#include <algorithm>

namespace mda::jit {
namespace {

constexpr size_t max_hierarchy_depth = 1000;
constexpr uint16_t preview_minor_version = 65535;
constexpr uint16_t fileless_flags = access::final_ | access::abstract;

[[noreturn]] void refuse_version(std::string_view name, std::string_view feature) {
  throw_java("java/lang/UnsupportedClassVersionError",
             fmt::format("{} has {}: compile it with javac --release 17", dotted(name), feature));
}

const ClassFile& parse_class(Bytes bytes, std::string_view name, bool trusted) {
  try {
    const ClassFile& file = *runtime().low().make<ClassFile>(bytes);
    if (file.minor_version == preview_minor_version) refuse_version(name, "preview features enabled");
    if (!trusted) file.validate();
    return file;
  } catch (const ClassTooNew& error) {
    refuse_version(name, error.what());
  } catch (const ClassFormatError& error) {
    throw_java("java/lang/ClassFormatError", fmt::format("{} in class file {}", error.what(), name));
  }
}

}  // namespace

struct Classes::Source {
  Bytes bytes;
  std::string_view name;  // empty if only the bytes know it
  std::string_view location;
  Klass::Origin origin;
  ClassLoader* loader = nullptr;
  Klass* host = nullptr;
  bool is_from_image = false;
};

Klass& Classes::add(Klass& klass) {
  if (!klass.hidden) table_of(klass.loader).emplace(klass.name, &klass);
  all_.push_back(&klass);
  return klass;
}

Klass& Classes::load_super(const ClassFile& file, std::string_view name, bool is_interface, ClassLoader* loader) {
  Klass& super = load(name, loader);
  const auto refuse = [&](std::string_view error, std::string_view problem) {
    throw_java(error, fmt::format("class {} {} {}", dotted(file.name), problem, super.java_name()));
  };
  constexpr std::string_view incompatible = "java/lang/IncompatibleClassChangeError";
  if (super.is_interface() != is_interface)
    refuse(incompatible, is_interface ? "can not implement the class" : "can not extend the interface");
  if (super.is_final()) refuse(incompatible, "cannot inherit from final class");
  if (super.origin == Klass::Origin::user) {
    const auto permitted = super.file->class_list(super.file->attributes, "PermittedSubclasses");
    if (!permitted.empty() && std::find(permitted.begin(), permitted.end(), file.name) == permitted.end())
      refuse(incompatible, is_interface ? "cannot implement sealed interface" : "cannot inherit from sealed class");
  }
  return super;
}

Klass& Classes::define(const Source& source) {
  thread_local std::vector<std::pair<std::string_view, ClassLoader*>> being_loaded;
  const VmLock lock;

  const ClassFile& file = parse_class(source.bytes, source.name, source.is_from_image || source.host);
  if (!source.name.empty() && file.name != source.name)
    throw_java("java/lang/NoClassDefFoundError", fmt::format("{} (wrong name: {})", source.name, file.name));
  if (std::find(being_loaded.begin(), being_loaded.end(), std::pair{file.name, source.loader}) != being_loaded.end())
    throw_java("java/lang/ClassCircularityError", file.name);
  if (being_loaded.size() > max_hierarchy_depth) throw JavaException(make_stack_overflow());

  being_loaded.emplace_back(file.name, source.loader);
  const Finally pop{[&] { being_loaded.pop_back(); }};
  std::vector<Klass*> interfaces;
  interfaces.reserve(file.interfaces.size());
  for (const std::string_view name : file.interfaces)
    interfaces.push_back(&load_super(file, name, true, source.loader));
  Klass* super = file.super_name.empty() ? nullptr : &load_super(file, file.super_name, false, source.loader);

  if (source.host == nullptr && table_of(source.loader).contains(file.name))
    throw_java("java/lang/LinkageError", fmt::format("attempted duplicate class definition for {}", dotted(file.name)));
  Klass& klass = lay_out_class(file, super, interfaces, source.loader);
  klass.origin = source.origin;
  klass.location = source.location;
  klass.host = source.host;
  klass.hidden = source.host != nullptr;
  for (JavaMethod& method : klass.methods) method.hidden = klass.hidden;
  if (source.is_from_image) runtime().library().bind_natives(klass);
  if (!klass.hidden) constraints.check(klass.loader, klass);
  if (klass.loader != nullptr) constrain_overrides(klass);
  return add(klass);
}

void Classes::constrain_overrides(const Klass& klass) {
  for (const JavaMethod& method : klass.methods) {
    if (method.is_static() || method.is_private() || method.is_constructor()) continue;
    const auto constrain_in = [&](Klass* type) {
      const JavaMethod* inherited = type != nullptr ? find_method(*type, method.name, method.descriptor) : nullptr;
      if (inherited != nullptr && can_override(method, *inherited))
        constraints.add(method.descriptor, klass, *inherited->holder);
    };
    constrain_in(klass.super);
    std::ranges::for_each(klass.interfaces, constrain_in);
  }
}

Klass& Classes::define_hidden(Bytes bytes, Klass& host) {
  return define({runtime().low().copy(bytes), {}, host.location, host.origin, host.loader, &host});
}

Klass& Classes::define(Bytes bytes, std::string_view name, Klass::Origin origin, ClassLoader* loader) {
  return define({runtime().low().copy(bytes), name, origin == Klass::Origin::jdk ? "java.base" : "", origin, loader});
}

std::string Classes::hidden_name(const Klass& host, std::string_view purpose) {
  const VmLock lock;
  return fmt::format("{}$${}${}", host.name, purpose, ++hidden_count_);
}

Klass* Classes::find_array(std::string_view name, const std::function<Klass*(std::string_view)>& find) {
  if (!is_field_descriptor(name)) return nullptr;
  const ValueKind kind = kind_of(name.substr(1));
  Klass* element = kind == ValueKind::reference ? find(class_name_of(name.substr(1))) : &primitive(kind);
  return element ? &array_of(*element) : nullptr;
}

Klass* Classes::peek(std::string_view name, ClassLoader* loader) {
  const VmLock lock;
  const Table& table = table_of(loader);
  if (const auto found = table.find(name); found != table.end()) return found->second;
  return name.starts_with('[') ? find_array(name, [&](auto element) { return peek(element, loader); }) : nullptr;
}

Klass* Classes::try_load(std::string_view name, ClassLoader* loader) {
  Object* absence = nullptr;
  return try_load(name, loader, absence);
}

Klass* Classes::try_load(std::string_view name, ClassLoader* loader, Object*& absence) {
  const VmLock lock;
  if (Klass* loaded = peek(name, loader)) return loaded;
  if (name.starts_with('[')) return find_array(name, [&](auto element) { return try_load(element, loader, absence); });
  if (!is_class_name(name)) return nullptr;
  if (loader == nullptr) return find_built_in(name);
  Klass* found = loader->ask_for(name, absence);
  if (found == nullptr) return nullptr;
  constraints.check(loader, *found);
  return loader->classes.emplace(found->name, found).first->second;
}

Klass* Classes::find_built_in(std::string_view name) {
  const std::string file = std::string{name} + ".class";
  if (const size_t slash = name.rfind('/'); slash != name.npos) {
    std::string_view module = "java.base";
    auto bytes = jdk_.find(module, file);
    if (!bytes && !(module = jdk_.module_of(name.substr(0, slash))).empty()) bytes = jdk_.find(module, file);
    if (bytes)
      return &define(
          {.bytes = *bytes, .name = name, .location = module, .origin = Klass::Origin::jdk, .is_from_image = true});
  }
  if (name.starts_with("java/")) return nullptr;
  try {
    const auto found = class_path_.find(file);
    return found ? &define({runtime().low().copy(found->bytes), name, found->location, Klass::Origin::user}) : nullptr;
  } catch (const Error& error) {
    runtime().exit(1, error.what());
  }
}

Klass& Classes::load(std::string_view name, ClassLoader* loader) {
  Object* absence = nullptr;
  if (Klass* klass = try_load(name, loader, absence)) return *klass;
  const std::string_view element = name.starts_with('[') ? class_name_of(name.substr(name.rfind('[') + 1)) : name;
  throw_with_cause("java/lang/NoClassDefFoundError", name,
                   absence != nullptr ? absence : make_exception("java/lang/ClassNotFoundException", dotted(element)));
}

Klass& Classes::load_type(std::string_view descriptor, ClassLoader* loader) {
  const ValueKind kind = kind_of(descriptor);
  return kind == ValueKind::reference ? load(class_name_of(descriptor), loader) : primitive(kind);
}

Klass& Classes::array_of(Klass& element) {
  return *made_once(element.array_class, [&] { return &make_array_class(element); });
}

Klass& Classes::make_array_class(Klass& element) {
  Klass* const interfaces[] = {&load("java/lang/Cloneable"), &load("java/io/Serializable")};
  Klass& klass = derive_class(&load("java/lang/Object"), interfaces);
  const auto name = runtime().low().copy('[' + element.descriptor());
  klass.name = {name.data(), name.size()};
  klass.flags = (element.flags & access::public_) | fileless_flags;
  klass.element = &element;
  klass.element_size_log2 = info(element.kind).size_log2;
  klass.pointer_free = element.is_primitive();
  klass.origin = element.origin;
  klass.loader = element.loader;
  klass.location = element.location;
  klass.hidden = element.hidden;
  klass.state = Klass::State::initialized;

  return add(klass);
}

Klass& Classes::primitive(ValueKind kind) {
  const VmLock lock;
  Klass*& klass = primitives_[static_cast<size_t>(&info(kind) - kind_table)];
  if (!klass) {
    klass = &derive_class(nullptr, {});
    klass->name = info(kind).name;
    klass->kind = kind;
    klass->flags = access::public_ | fileless_flags;
    klass->state = Klass::State::initialized;
    klass->location = "java.base";
  }
  return *klass;
}

Object* mirror_of(Klass& klass) {
  return made_once(klass.mirror, [&] {
    Heap& heap = runtime().heap();
    const Heap::Overdraft overdraft;
    Object* mirror = heap.pin(heap.new_vm_object(known<"java/lang/Class">()));
    mirror->at<uint32_t>(mirror_klass_offset) = low_address(&klass);
    if (klass.element) field<Object*>(mirror, "componentType") = mirror_of(*klass.element);
    return mirror;
  });
}

Klass& klass_of(Object* mirror) { return *from_address<Klass>(mirror->at<uint32_t>(mirror_klass_offset)); }

}  // namespace mda::jit
