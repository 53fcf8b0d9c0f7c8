// Core reflection on fields, methods and constructors. A reflected member's `slot` is its index in its Klass.
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit {
namespace {

constexpr uint16_t field_modifiers = 0x50df, method_modifiers = 0x1dff;

size_t slot_of(Object* member) { return static_cast<size_t>(field<int32_t>(member, "slot")); }
Klass& holder_of(Object* member) { return klass_of(field<Object*>(member, "clazz")); }
Object* type_mirror(std::string_view descriptor, Klass& user) {
  if (user.hidden && descriptor == descriptor_of(user.file->name)) return mirror_of(user);
  return mirror_of(runtime().classes().load_type(descriptor, user.loader));
}

// The fields that Field, Method and Constructor have in common.
Object* new_member(std::string_view class_name, Klass& holder, size_t slot, const MemberInfo& member,
                   uint16_t modifiers) {
  Object* object = runtime().heap().new_object(initialized_class(class_name));
  field<Object*>(object, "clazz") = mirror_of(holder);
  field<int32_t>(object, "slot") = static_cast<int32_t>(slot);
  field<int32_t>(object, "modifiers") = member.flags & modifiers;
  field<Object*>(object, "signature") = string_or_null(holder.file->text_attribute(member.attributes, "Signature"));
  field<Object*>(object, "annotations") = attribute_bytes(holder, member.attributes, "RuntimeVisibleAnnotations");
  return object;
}

template <class Member, class Wanted, class Reflect>
Array* reflect_all(std::string_view class_name, std::span<Member> members, bool public_only, Wanted wanted,
                   Reflect reflect) {
  std::vector<Member*> chosen;
  for (Member& member : members)
    if ((!public_only || (member.flags & access::public_)) && wanted(member)) chosen.push_back(&member);
  return new_object_array(runtime().classes().load(class_name), chosen,
                          [&](Member* member) { return reflect(*member); });
}

Object* invoke_reflectively(JavaMethod& method, Object* receiver, Object* reflected, Array* arguments) {
  constexpr std::string_view bad_argument = "java/lang/IllegalArgumentException";
  const auto types = field<Array*>(reflected, "parameterTypes")->elements<Object*>();
  if (std::ssize(types) != (arguments ? arguments->length : 0)) throw_java(bad_argument, "wrong number of arguments");
  std::array<uint64_t, 256> bits{};  // the collector looks at all of it
  size_t count = 0;
  if (!method.is_static()) bits[count++] = to_bits(receiver);
  for (size_t i = 0; i < types.size(); ++i) {
    Object* argument = arguments->data<Object*>()[i];
    const auto value = convert_value({ValueKind::reference, to_bits(argument)}, klass_of(types[i]));
    if (!value) throw_java(bad_argument, argument ? "argument type mismatch" : "");
    bits[count++] = value->bits;
  }
  uint64_t result = 0;
  try {
    JavaMethod& target = method.can_bind_statically() ? method : select(receiver->klass(), method);
    result = runtime().engine().invoke(target, {bits.data(), count});
  } catch (const JavaException& failure) {
    throw JavaException(
        construct("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)", failure.throwable));
  }
  return box(value_from_bits(kind_of(result_type(method.descriptor)), result));
}

Array* reflect_parameters(Object* executable) {
  const Klass& holder = holder_of(executable);
  const auto attribute = holder.file->methods[slot_of(executable)].attributes.find(holder.pool(), "MethodParameters");
  if (!attribute) return nullptr;
  ByteReader reader{*attribute};
  Array* parameters = runtime().heap().new_array(known<"[Ljava/lang/reflect/Parameter;">(), reader.u1());
  for (int32_t i = 0; i < parameters->length; ++i) {
    const uint16_t name = reader.u2(), flags = reader.u2();
    parameters->data<Object*>()[i] = construct("java/lang/reflect/Parameter", "(",
                                               name ? intern(holder.pool().utf8(name)) : nullptr, flags, executable, i);
  }
  return parameters;
}

template <auto members>
Object* type_annotations(Object* member) {
  const Klass& holder = holder_of(member);
  return attribute_bytes(holder, (holder.file->*members)[slot_of(member)].attributes, "RuntimeVisibleTypeAnnotations");
}

}  // namespace

bool is_trusted_final(const JavaField& field) {
  return field.is_final() && (field.is_static() || field.holder->hidden || field.holder->file->attribute("Record"));
}

Object* reflect_field(const JavaField& target) {
  Klass& holder = *target.holder;
  const auto slot = static_cast<size_t>(&target - holder.fields.data());
  Object* object = new_member("java/lang/reflect/Field", holder, slot, holder.file->fields[slot], field_modifiers);
  field<Object*>(object, "name") = intern(target.name);
  field<Object*>(object, "type") = type_mirror(target.descriptor, holder);
  field<bool>(object, "trustedFinal") = is_trusted_final(target);
  return object;
}

JavaMethod& reflected_method(Object* reflected) { return holder_of(reflected).methods[slot_of(reflected)]; }

JavaField& reflected_field(Object* reflected) { return holder_of(non_null(reflected)).fields[slot_of(reflected)]; }

Object* reflect_method(JavaMethod& method) {
  Klass& holder = *method.holder;
  const size_t slot = holder.index_of(method);
  const MemberInfo& member = holder.file->methods[slot];
  Object* object = new_member(method.is_constructor() ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method",
                              holder, slot, member, method_modifiers);
  field<Object*>(object, "parameterTypes") =
      new_object_array(known<"java/lang/Class">(), parameter_types(method.descriptor),
                       [&](std::string_view type) { return type_mirror(type, holder); });
  field<Object*>(object, "exceptionTypes") =
      load_mirror_array(holder.file->class_list(member.attributes, "Exceptions"), holder);
  field<Object*>(object, "parameterAnnotations") =
      attribute_bytes(holder, member.attributes, "RuntimeVisibleParameterAnnotations");
  if (method.is_constructor()) return object;
  field<Object*>(object, "name") = intern(method.name);
  field<Object*>(object, "returnType") = type_mirror(result_type(method.descriptor), holder);
  field<Object*>(object, "annotationDefault") = attribute_bytes(holder, member.attributes, "AnnotationDefault");
  return object;
}

void add_reflection_natives(Natives& natives) {
  natives.in("java/lang/Class")
      .add("getDeclaredFields0",
           [](Object* self, bool public_only) {
             return reflect_all(
                 "java/lang/reflect/Field", klass_of(self).fields, public_only, [](const JavaField&) { return true; },
                 reflect_field);
           })
      .add("getDeclaredMethods0",
           [](Object* self, bool public_only) {
             const auto is_plain = [](const JavaMethod& method) { return !method.name.starts_with('<'); };
             return reflect_all("java/lang/reflect/Method", klass_of(self).methods, public_only, is_plain,
                                reflect_method);
           })
      .add("getDeclaredConstructors0", [](Object* self, bool public_only) {
        return reflect_all("java/lang/reflect/Constructor", klass_of(self).methods, public_only,
                           std::mem_fn(&JavaMethod::is_constructor), reflect_method);
      });
  natives.in("java/lang/reflect/Executable")
      .add("getParameters0", [](Object* self) { return reflect_parameters(self); })
      .add("getTypeAnnotationBytes0", [](Object* self) { return type_annotations<&ClassFile::methods>(self); });
  natives.in("java/lang/reflect/Field").add("getTypeAnnotationBytes0", [](Object* self) {
    return type_annotations<&ClassFile::fields>(self);
  });
  static constexpr auto invoke = [](Object* reflected, Object* receiver, Array* arguments) {
    JavaMethod& method = reflected_method(reflected);
    initialize(*method.holder);
    if (!method.is_static() && !is_subtype(non_null(receiver)->klass(), *method.holder))
      throw_java("java/lang/IllegalArgumentException", "object is not an instance of declaring class");
    if (signature_polymorphic(*method.holder, method.name) == &method)
      throw JavaException(
          construct("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)",
                    make_exception("java/lang/UnsupportedOperationException", "cannot be invoked reflectively")));
    return invoke_reflectively(method, receiver, reflected, arguments);
  };
  static constexpr auto instantiate = [](Object* reflected, Array* arguments) {
    Object* object = allocate_instance(holder_of(reflected));
    invoke_reflectively(reflected_method(reflected), object, reflected, arguments);
    return object;
  };
  natives.in("jdk/internal/reflect/NativeMethodAccessorImpl").add("invoke0", invoke).until(21);
  natives.in("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor").add("invoke0", invoke).since(21);
  natives.in("jdk/internal/reflect/NativeConstructorAccessorImpl").add("newInstance0", instantiate).until(21);
  natives.in("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor")
      .add("newInstance0", instantiate)
      .since(21);
  natives.in("jdk/internal/reflect/MethodHandleAccessorFactory")
      .before("<clinit>", [] { return initialized_class("java/lang/invoke/MethodHandleNatives"), true; })
      .since(21);
  // Reflection generates an accessor for a much-used method, and would define it in a class loader of its own.
  natives.in("jdk/internal/reflect/ClassDefiner")
      .add("defineClass",
           [](Object*, Array* bytes, int32_t offset, int32_t length, Object* loader) {
             return mirror_of(runtime().classes().define(
                 byte_range(bytes, offset, length), {{}, Klass::Origin::jdk, "java.base", ClassLoader::of(loader)}));
           })
      .until(21);
}

}  // namespace mda::jit
