// Look-ups by name. A miss means that the JDK is not the one that the natives were written for.
#include <fmt/core.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit {
namespace {

[[noreturn]] void missing_member(const Klass& klass, std::string_view member) {
  runtime().exit(1, fmt::format("this JDK's {} lacks {}, which mda needs", klass.java_name(), member));
}

}  // namespace

bool is_reflection_frame(const JavaMethod& method) {
  // A hidden native stands before its original.
  if (method.hidden && (method.native || method.holder->package() == "java/lang/invoke")) return true;
  if (method.holder->is_generated && method.inlining == JavaMethod::Inline::always) return true;  // a call site's stub
  if (method.name == "invoke" && method.holder->name == "java/lang/reflect/Method") return true;
  for (const Klass* klass = method.holder; klass != nullptr; klass = klass->super)
    if (klass->name == "jdk/internal/reflect/MethodAccessorImpl") return true;
  return false;
}

JavaMethod& copy_without_native(const JavaMethod& method) {
  return *new (runtime().low().allocate(sizeof(JavaMethod))) JavaMethod{.entry = runtime().engine().compile_stub(),
                                                                        .holder = method.holder,
                                                                        .name = method.name,
                                                                        .descriptor = method.descriptor,
                                                                        .code = method.code,
                                                                        .flags = method.flags};
}

Klass& initialized_class(std::string_view name) {
  Klass& klass = runtime().classes().load(name);
  initialize(klass);
  return klass;
}

JavaField& field_named(Klass& klass, std::string_view name) {
  for (const Klass* holder = &klass; holder; holder = holder->super)
    if (JavaField* found = holder->declared_field(name); found && holder->origin == Klass::Origin::jdk) return *found;
  missing_member(klass, name);
}

bool matches(const JavaMethod& method, std::string_view selector) {
  // The first letter settles it for most methods, with no call.
  return selector[0] == method.name[0] && selector.starts_with(method.name) &&
         method.descriptor.starts_with(selector.substr(method.name.size()));
}

JavaMethod& method_named(Klass& klass, std::string_view selector) {
  for (const Klass* holder = &klass; holder; holder = holder->super)
    for (JavaMethod& method : holder->methods)
      if (matches(method, selector)) return method;
  for (const Klass* interface : klass.all_interfaces)
    for (JavaMethod& method : interface->methods)
      if (matches(method, selector) && !method.is_abstract()) return method;
  missing_member(klass, selector);
}

Array* new_byte_array(Bytes bytes) {
  Array* array = runtime().heap().new_array(known<"[B">(), static_cast<int32_t>(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), array->data<uint8_t>());
  return array;
}

Array* new_byte_array(std::string_view bytes) {
  return new_byte_array(Bytes{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
}

std::span<uint8_t> byte_range(Array* array, int32_t offset, int32_t length) {
  if (offset < 0 || length < 0 || length > non_null(array)->length - offset)
    throw_java("java/lang/IndexOutOfBoundsException");
  return {array->data<uint8_t>() + offset, static_cast<size_t>(length)};
}

JavaMethod* calling_method(int depth) {
  JavaMethod* found = nullptr;
  int seen = 0;
  walk_own_stack([&](JavaMethod& method, int) {
    if (seen > 1 && is_reflection_frame(method)) return true;
    if (seen++ == depth) found = &method;
    return !found;
  });
  return found;
}

}  // namespace mda::jit
