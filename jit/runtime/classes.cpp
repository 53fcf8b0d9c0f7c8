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
constexpr uint16_t fileless_flags = access::final_ | access::abstract;

void check_version(ClassVersion version, std::string_view name) {
  const int needed = release_of_version(version.major), release = runtime().release();
  const auto refuse = [&](const std::string& problem) {
    throw_java("java/lang/UnsupportedClassVersionError", fmt::format("{} {}", dotted(name), problem));
  };
  if (needed > release || (version.is_preview && needed != release))
    refuse(fmt::format("has class file version {} (Java {}{}), but the class library is JDK {}'s: {}", version.major,
                       needed, version.is_preview ? ", with preview features" : "", release,
                       needed > jdk_releases.back() || version.is_preview
                           ? fmt::format("compile it with javac --release {}", release)
                           : "give a newer JDK with --java-home"));
  if (version.is_preview && !runtime().options().preview_features)
    refuse("has preview features enabled: run it with --enable-preview");
}

const ClassFile& parse_class(Bytes bytes, std::string_view name, bool trusted) {
  try {
    if (!trusted) check_version(ClassVersion{bytes}, name);
    const ClassFile& file = *runtime().low().make<ClassFile>(bytes);
    if (!trusted) file.validate();
    return file;
  } catch (const ClassFormatError& error) {
    throw_java("java/lang/ClassFormatError", fmt::format("{} in class file {}", error.what(), name));
  }
}

// What the JDK's own classes tell their VM.
void read_annotations(Klass& klass) {
  constexpr std::string_view package = "Ljdk/internal/vm/annotation/";
  const auto short_name = [&](std::string_view type) {
    return type.substr(type.starts_with(package) ? package.size() : 0);
  };
  for (JavaMethod& method : klass.methods) {
    for (const std::string_view type :
         klass.file->methods[klass.index_of(method)].attributes.annotation_types(klass.pool())) {
      if (short_name(type) == "Hidden;") method.hidden = true;
      if (short_name(type) == "ForceInline;") method.inlining = JavaMethod::Inline::always;
      if (short_name(type) == "DontInline;") method.inlining = JavaMethod::Inline::never;
      if (type == "Ljdk/internal/reflect/CallerSensitive;") method.is_caller_sensitive = true;
    }
  }
  for (size_t i = 0; i < klass.fields.size(); ++i)
    for (const std::string_view type : klass.file->fields[i].attributes.annotation_types(klass.pool()))
      if (short_name(type) == "Stable;") klass.fields[i].is_stable = true;
}

std::string_view lasting(const std::string& text) {
  const auto copy = runtime().low().copy(text);
  return {copy.data(), copy.size()};
}

}  // namespace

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

Klass& Classes::define(Bytes bytes, const Definition& source, From from) {
  thread_local std::vector<std::pair<std::string_view, ClassLoader*>> being_loaded;
  const VmLock lock;

  const ClassFile& file = parse_class(bytes, source.name, from != From::program);
  if (!source.is_hidden && !source.name.empty() && file.name != source.name)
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

  if (!source.is_hidden && table_of(source.loader).contains(file.name))
    throw_java("java/lang/LinkageError", fmt::format("attempted duplicate class definition for {}", dotted(file.name)));
  Klass& klass =
      lay_out_class(file, super, interfaces, source.loader,
                    source.roots != nullptr || source.loader == nullptr ? source.roots : &source.loader->roots);
  klass.origin = source.origin;
  klass.location = source.location;
  klass.host = source.host;
  klass.hidden = source.is_hidden;
  klass.is_generated = from == From::generator;
  if (klass.hidden && !klass.is_generated)
    klass.name = lasting(fmt::format("{}+{:#018x}", source.name.empty() ? file.name : source.name, ++hidden_count_));
  for (JavaMethod& method : klass.methods) method.hidden = klass.hidden;
  if (klass.origin == Klass::Origin::jdk && klass.loader == nullptr && !klass.is_generated) read_annotations(klass);
  if (from == From::image) runtime().library().bind_natives(klass);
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

Klass& Classes::define(Bytes bytes, const Definition& definition) {
  return define(runtime().low().copy(bytes), definition, From::program);
}

Klass& Classes::define_generated(Bytes bytes, Klass& host) {
  return define(runtime().low().copy(bytes), {{}, host.origin, host.location, host.loader, true, &host, host.roots},
                From::generator);
}

std::string Classes::generated_name(const Klass& host, std::string_view purpose) {
  const VmLock lock;
  return fmt::format("{}$${}${}", host.file->name, purpose, ++generated_count_);
}

Klass* Classes::find_array(std::string_view name, const std::function<Klass*(std::string_view)>& find) {
  if (!is_field_descriptor(name)) return nullptr;
  const ValueKind kind = kind_of(name.substr(1));
  Klass* element = kind == ValueKind::reference ? find(class_name_of(name.substr(1))) : &primitive(kind);
  return element ? &array_of(*element) : nullptr;
}

Klass* Classes::peek(std::string_view name, ClassLoader* loader) {
  const VmLock lock;
  const ClassTable& table = table_of(loader);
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
    Modules& modules = runtime().modules();
    if (bytes && modules.has_jdk_module(module))
      return &define(*bytes, {name, Klass::Origin::jdk, module}, From::image);
    if (modules.is_on_module_path(name.substr(0, slash))) return runtime().library().ask_module_path(name), peek(name);
    // The class path cannot add to a package of the JDK's.
    if (!module.empty() && modules.has_jdk_module(module)) return nullptr;
  }
  if (name.starts_with("java/")) return nullptr;
  try {
    const auto found = class_path_.find(file);
    return found ? &define(found->bytes, {name, Klass::Origin::user, found->location}) : nullptr;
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
  klass.name = lasting('[' + element.descriptor());
  klass.flags = (element.flags & access::public_) | fileless_flags;
  klass.element = &element;
  klass.element_size_log2 = info(element.kind).size_log2;
  klass.pointer_free = element.is_primitive();
  klass.origin = element.origin;
  klass.loader = element.loader;
  klass.roots = element.roots;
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
    Object* mirror = heap.pin(heap.new_vm_object(known<"java/lang/Class">()), klass.roots);
    mirror->at<uint32_t>(mirror_klass_offset) = low_address(&klass);
    if (klass.element) field<Object*>(mirror, "componentType") = mirror_of(*klass.element);
    if (klass.loader != nullptr) known_field<Object*, "java/lang/Class", "classLoader">(mirror) = klass.loader->object;
    if (runtime().release() >= 25) {
      known_field<uint16_t, "java/lang/Class", "modifiers">(mirror) = static_cast<uint16_t>(modifiers_of(klass));
      known_field<bool, "java/lang/Class", "primitive">(mirror) = klass.is_primitive();
    }
    return mirror;
  });
}

InnerClass own_inner_entry(const Klass& klass) {
  if (klass.file && !klass.hidden)
    for (const InnerClass& row : klass.file->inner_classes())
      if (klass.pool().class_name(row.inner) == klass.name) return row;
  return {0, 0, 0, klass.flags};
}

int32_t modifiers_of(Klass& klass) {
  constexpr int32_t visibility = access::public_ | access::private_ | access::protected_, all = 0x7fff & ~access::super;
  if (klass.modifiers < 0)
    klass.modifiers = klass.is_array() ? (modifiers_of(*klass.element) & visibility) | fileless_flags
                                       : own_inner_entry(klass).flags & all;
  return klass.modifiers;
}

Klass& klass_of(Object* mirror) { return *from_address<Klass>(mirror->at<uint32_t>(mirror_klass_offset)); }

}  // namespace mda::jit
