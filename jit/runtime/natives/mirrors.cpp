// Natives of java.lang.Class that describe the class itself; reflection.cpp has those for its members.
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

// Arrays and primitives have no attributes: for them the result is zero.
template <class Query>
auto from_file(Object* mirror, Query query) {
  Klass& klass = klass_of(mirror);
  return klass.file ? query(klass, *klass.file) : decltype(query(klass, *klass.file)){};
}

Object* mirror_at(const Klass& klass, uint16_t index) {
  return index == 0 ? nullptr : mirror_of(runtime().classes().load(klass.pool().class_name(index), klass.loader));
}

Array* enclosing_method(Klass& klass, const ClassFile& file) {
  const auto attribute = file.attribute("EnclosingMethod");
  if (!attribute) return nullptr;
  ByteReader reader{*attribute};
  std::array<Object*, 3> parts{mirror_at(klass, reader.u2())};
  if (const uint16_t method = reader.u2()) {
    parts[1] = new_string(file.pool.name_and_type(method).first);
    parts[2] = new_string(file.pool.name_and_type(method).second);
  }
  return new_object_array(known<"java/lang/Object">(), parts, std::identity{});
}

Array* member_classes(const Klass& klass) {
  std::vector<std::string_view> names;
  if (klass.file)
    for (const InnerClass& row : klass.file->inner_classes())
      if (row.outer != 0 && klass.pool().class_name(row.outer) == klass.name)
        names.push_back(klass.pool().class_name(row.inner));
  return load_mirror_array(names, klass);
}

Array* record_components(Klass& klass, const ClassFile& file) {
  if (!file.attribute("Record")) return nullptr;
  Klass& component_class = initialized_class("java/lang/reflect/RecordComponent");
  return new_object_array(component_class, file.record_components(), [&](const RecordComponent& component) {
    Object* object = runtime().heap().new_object(component_class);
    JavaMethod* accessor = klass.declared_method(component.name, "()" + std::string{component.descriptor});
    field<Object*>(object, "clazz") = mirror_of(klass);
    field<Object*>(object, "name") = intern(component.name);
    field<Object*>(object, "type") = mirror_of(runtime().classes().load_type(component.descriptor, klass.loader));
    field<Object*>(object, "accessor") = accessor ? reflect_method(*accessor) : nullptr;
    field<Object*>(object, "signature") = string_or_null(file.text_attribute(component.attributes, "Signature"));
    field<Object*>(object, "annotations") = attribute_bytes(klass, component.attributes, "RuntimeVisibleAnnotations");
    field<Object*>(object, "typeAnnotations") =
        attribute_bytes(klass, component.attributes, "RuntimeVisibleTypeAnnotations");
    return object;
  });
}

// The JDK reaches values() through all of core reflection, which a program with an EnumMap need not pay for.
Object* enum_constants(Object* mirror) {
  Ref<Object>& cached = known_field<Object*, "java/lang/Class", "enumConstants">(mirror);
  Klass& klass = klass_of(mirror);
  if (cached || !(klass.flags & access::enum_) || klass.super != &known<"java/lang/Enum">()) return cached;
  JavaMethod* values = klass.declared_method("values", "()[" + klass.descriptor());
  if (!values || !values->is_static()) return nullptr;
  initialize(klass);
  try {
    return cached = call(*values);
  } catch (const JavaException&) {
    return nullptr;  // as the JDK answers a constant's constructor, for which there are no values yet
  }
}

// Under the VM's lock. Later JDKs keep them in the Class.
std::unordered_map<const Klass*, Object*>& signers() {
  static auto& table = *new std::unordered_map<const Klass*, Object*>;
  return table;
}

template <Literal name>
Object* class_attribute(Object* mirror) {
  return from_file(
      mirror, [](Klass& klass, const ClassFile& file) { return attribute_bytes(klass, file.attributes, name.text); });
}

void add_constant_pool_natives(Natives& natives) {
  natives.in("java/lang/Class").add("getConstantPool", [](Object* self) {
    Object* pool = construct("jdk/internal/reflect/ConstantPool", "()");
    field<Object*>(pool, "constantPoolOop") = self;
    return pool;
  });
  static constexpr auto bits = [](Object* mirror, uint32_t index) {
    return klass_of(mirror).pool().number_bits(index);
  };
  natives.in("jdk/internal/reflect/ConstantPool")
      .add("getIntAt0", [](Object*, Object* mirror, uint32_t index) { return from_bits<int32_t>(bits(mirror, index)); })
      .add("getLongAt0", [](Object*, Object* mirror, uint32_t index) { return bits(mirror, index); })
      .add("getFloatAt0", [](Object*, Object* mirror, uint32_t index) { return from_bits<float>(bits(mirror, index)); })
      .add("getDoubleAt0",
           [](Object*, Object* mirror, uint32_t index) { return from_bits<double>(bits(mirror, index)); })
      .add("getUTF8At0",
           [](Object*, Object* mirror, uint32_t index) { return new_string(klass_of(mirror).pool().utf8(index)); });
}

}  // namespace

Klass& nest_host_of(Klass& klass) {
  if (klass.host) return nest_host_of(*klass.host);
  Klass* host =
      klass.file && !klass.hidden ? runtime().classes().try_load(klass.file->nest_host(), klass.loader) : nullptr;
  return host && same_package(*host, klass) ? *host : klass;
}

void add_class_natives(Natives& natives) {
  natives.in("java/lang/Class")
      .no_op("registerNatives")
      .leaf("isInstance",
            [](Object* self, Object* object) { return object && is_subtype(object->klass(), klass_of(self)); })
      .add("isAssignableFrom",
           [](Object* self, Object* other) { return is_subtype(klass_of(non_null(other)), klass_of(self)); })
      .leaf("isInterface", [](Object* self) { return klass_of(self).is_interface(); })
      .leaf("isArray", [](Object* self) { return klass_of(self).is_array(); })
      .leaf("isPrimitive", [](Object* self) { return klass_of(self).is_primitive(); })
      .leaf("isHidden", [](Object* self) { return klass_of(self).hidden && !klass_of(self).is_array(); })
      .add("isRecord0", [](Object* self) { return klass_of(self).file && klass_of(self).file->attribute("Record"); })
      .add("getModifiers", [](Object* self) { return modifiers_of(klass_of(self)); })
      .add("getClassAccessFlagsRaw0", [](Object* self) { return klass_of(self).flags; })
      .since(21)
      .leaf("getClassFileVersion0",
            [](Object* self) {
              const ClassFile* file = klass_of(self).file;
              return file != nullptr ? file->version.major | (file->version.is_preview ? ~0xffff : 0)
                                     : version_of_release(runtime().release());
            })
      .since(21)
      .add("initClassName",
           [](Object* self) -> Object* { return field<Object*>(self, "name") = intern(klass_of(self).binary_name()); })
      .add("getSuperclass",
           [](Object* self) {
             const Klass& klass = klass_of(self);
             return klass.super && !klass.is_interface() ? mirror_of(*klass.super) : nullptr;
           })
      .add("getInterfaces0", [](Object* self) { return new_mirror_array(klass_of(self).interfaces); })
      .add("getPrimitiveClass",
           [](Object* name) {
             const std::string wanted = to_utf8(name);
             const ValueKind* kind = std::find_if(primitive_kinds, std::end(primitive_kinds) - 1,
                                                  [&](ValueKind each) { return info(each).name == wanted; });
             return mirror_of(runtime().classes().primitive(*kind));
           })
      .add("getSigners",
           [](Object* self) {
             const VmLock lock;
             const auto found = signers().find(&klass_of(self));
             return found != signers().end() ? runtime().heap().clone(*found->second) : nullptr;
           })
      .until(21)
      .add("setSigners",
           [](Object* self, Object* array) {
             const VmLock lock;
             if (array != nullptr) signers()[&klass_of(self)] = runtime().heap().pin(array, klass_of(self).roots);
           })
      .until(21)
      .add("getEnumConstantsShared", [](Object* self) { return enum_constants(self); })
      .add("getEnclosingMethod0", [](Object* self) { return from_file(self, enclosing_method); })
      .add("getRecordComponents0", [](Object* self) { return from_file(self, record_components); })
      .add("getDeclaredClasses0", [](Object* self) { return member_classes(klass_of(self)); })
      .add("getDeclaringClass0",
           [](Object* self) { return mirror_at(klass_of(self), own_inner_entry(klass_of(self)).outer); })
      .add("getSimpleBinaryName0",
           [](Object* self) {
             const uint16_t index = own_inner_entry(klass_of(self)).simple_name;
             return index == 0 ? nullptr : intern(klass_of(self).pool().utf8(index));
           })
      .add("getGenericSignature0",
           [](Object* self) {
             return from_file(self, [](Klass&, const ClassFile& file) {
               return string_or_null(file.text_attribute(file.attributes, "Signature"));
             });
           })
      .add("getRawAnnotations", [](Object* self) { return class_attribute<"RuntimeVisibleAnnotations">(self); })
      .add("getRawTypeAnnotations", [](Object* self) { return class_attribute<"RuntimeVisibleTypeAnnotations">(self); })
      .add("getNestHost0", [](Object* self) { return mirror_of(nest_host_of(klass_of(self))); })
      .add("getNestMembers0",
           [](Object* self) {
             Klass& host = nest_host_of(klass_of(self));
             if (host.hidden) return new_mirror_array(std::array{&host});
             auto names = host.file->class_list(host.file->attributes, "NestMembers");
             names.insert(names.begin(), host.name);
             return load_mirror_array(names, host);
           })
      .add("getPermittedSubclasses0", [](Object* self) {
        return from_file(self, [](Klass& klass, const ClassFile& file) {
          const auto names = file.class_list(file.attributes, "PermittedSubclasses");
          return names.empty() ? nullptr : load_mirror_array(names, klass);
        });
      });
  natives.in("jdk/internal/reflect/Reflection")
      .leaf("getClassAccessFlags", [](Object* mirror) { return klass_of(mirror).flags; })
      // The JDK would parse the annotations, which takes proxies and the boot layer.
      .add("isCallerSensitive", [](Object* method) { return reflected_method(method).is_caller_sensitive; })
      .add("areNestMates",
           [](Object* a, Object* b) { return &nest_host_of(klass_of(a)) == &nest_host_of(klass_of(b)); })
      .add("getCallerClass", [] {
        const JavaMethod* caller = calling_method(2);
        return caller ? mirror_of(*caller->holder) : nullptr;
      });
  add_constant_pool_natives(natives);
}

}  // namespace mda::jit
