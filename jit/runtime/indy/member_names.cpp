// MethodHandleNatives: resolves a MemberName to a method or a field. The JDK's Lookup checks the access to it.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/indy/method_handles.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit {
namespace {

using enum MethodHandleRef::Action;

// A MemberName's flags, above the member's own.
constexpr int32_t is_method = 1 << 16, is_constructor = 1 << 17, is_field = 1 << 18, caller_sensitive = 1 << 20,
                  trusted_final = 1 << 21, action_shift = 24;
constexpr std::string_view changed_class = "java/lang/IncompatibleClassChangeError";

template <class T, Literal name>
Stored<T>& part(Object* member) {
  return known_field<T, "java/lang/invoke/MemberName", name>(member);
}

void fill_member(Object* member, Klass& holder, const void* target, int32_t flags, int32_t action) {
  part<Object*, "clazz">(member) = mirror_of(holder);
  part<int32_t, "flags">(member) = flags | action << action_shift;
  member->at<uint32_t>(member_target_offset) = low_address(target);
}

// `named` is the class that it was looked up in.
void set_method(Object* member, JavaMethod& method, Klass& named, bool is_special) {
  const bool is_interface_call = named.is_interface() && method.holder->is_interface();
  const int32_t action = method.is_static()                           ? invoke_static
                         : is_special || method.can_bind_statically() ? invoke_special
                         : is_interface_call                          ? invoke_interface
                                                                      : invoke_virtual;
  fill_member(member, action == invoke_virtual && method.holder->is_interface() ? named : *method.holder, &method,
              method.flags | (method.is_constructor() ? is_constructor : is_method) |
                  (method.is_caller_sensitive ? caller_sensitive : 0),
              action);
}

void set_field(Object* member, const JavaField& field, bool sets) {
  fill_member(member, *field.holder, &field, field.flags | is_field | (is_trusted_final(field) ? trusted_final : 0),
              field.is_static() ? sets ? put_static : get_static
              : sets            ? put_field
                                : get_field);
}

const JavaField& field_in(Object* member) {
  return *from_address<JavaField>(member->at<uint32_t>(member_target_offset));
}

// Of a Class, a MethodType or a String.
std::string descriptor_of_type(Object* type) {
  if (&type->klass() == &known<"java/lang/Class">()) return klass_of(type).descriptor();
  if (&type->klass() == &known<"java/lang/String">()) return to_modified_utf8(type);
  std::string text = "(";
  for (Object* parameter : field<Array*>(type, "ptypes")->elements<Object*>()) text += klass_of(parameter).descriptor();
  return text + ')' + klass_of(field<Object*>(type, "rtype")).descriptor();
}

JavaMethod* look_up(Klass& named, const std::string& name, const std::string& descriptor) {
  if (const JavaMethod* declared = signature_polymorphic(named, name)) return handle_call_method(*declared, descriptor);
  return name == "<init>"        ? named.declared_method(name, descriptor)
         : name.starts_with('<') ? nullptr
                                 : find_method(named, name, descriptor);
}

// Where a member is missing, a speculative call returns null.
Object* resolve_member(Object* member, bool is_speculative) {
  if (member->at<uint32_t>(member_target_offset) != 0) return member;
  Klass& named = klass_of(part<Object*, "clazz">(member));
  const std::string name = to_modified_utf8(part<Object*, "name">(member));
  const std::string descriptor = descriptor_of_type(part<Object*, "type">(member));
  const int32_t flags = part<int32_t, "flags">(member), action = flags >> action_shift & 15;
  const auto fail = [&](std::string_view error, const std::string& message) -> Object* {
    if (!is_speculative) throw_java(error, message);
    return nullptr;
  };
  if ((flags & is_field) != 0) {
    const JavaField* field = find_field(named, name, descriptor);
    if (field == nullptr) return fail("java/lang/NoSuchFieldError", name);
    return set_field(member, *field, action >= put_field), member;
  }
  JavaMethod* method = look_up(named, name, descriptor);
  if (method == nullptr)
    return fail("java/lang/NoSuchMethodError", fmt::format("'{}'", source_signature(named.name, name, descriptor)));
  if (method->is_static() != (action == invoke_static))
    return fail(changed_class,
                fmt::format("{} method '{}'", method->is_static() ? "Expecting non-static" : "Expected static",
                            method->java_name()));
  if (action == (named.is_interface() ? invoke_virtual : invoke_interface))
    return fail(changed_class,
                fmt::format("Found {} {}", named.is_interface() ? "interface" : "class", named.java_name()));
  if (action == invoke_special && method->is_abstract())
    return fail("java/lang/AbstractMethodError", fmt::format("'{}'", method->java_name()));
  return set_method(member, *method, named, action == invoke_special), member;
}

void init_member(Object* member, Object* reflected) {
  if (&reflected->klass() == &known<"java/lang/reflect/Field">())
    return set_field(member, reflected_field(reflected), false);
  JavaMethod& method = reflected_method(reflected);
  // The JDK knows what to do with one that is left unresolved.
  if (signature_polymorphic(*method.holder, method.name) != &method) set_method(member, method, *method.holder, false);
}

}  // namespace

JavaMethod& method_in(Object* member_name) {
  return *from_address<JavaMethod>(member_name->at<uint32_t>(member_target_offset));
}

void add_method_handle_natives(Natives& natives) {
  static constexpr auto offset = [](Object* member) { return int64_t{field_in(member).offset}; };
  static constexpr auto set_target = [](Object* site, Object* target) {
    known_field<Object*, "java/lang/invoke/CallSite", "target">(site) = target;
    full_fence();
  };
  natives.in("java/lang/invoke/MethodHandleNatives")
      .no_op("registerNatives")
      .no_op("getNamedCon")
      .no_op("expand")
      .no_op("staticFieldBase")
      .add("init", [](Object* member, Object* reflected) { init_member(member, reflected); })
      .add("resolve",
           [](Object* member, Object*, int32_t, bool is_speculative) { return resolve_member(member, is_speculative); })
      .leaf("objectFieldOffset", offset)
      .leaf("staticFieldOffset", offset)
      .add("setCallSiteTargetNormal", set_target)
      .add("setCallSiteTargetVolatile", set_target);
  // Compiled code checks a call site's target itself, so the site need not list that code.
  natives.in("java/lang/invoke/MethodHandleNatives$CallSiteContext").no_op("make").until(17);
  natives.in("java/lang/invoke/MemberName").leaf("vminfoIsConsistent", [] { return true; });
}

}  // namespace mda::jit
