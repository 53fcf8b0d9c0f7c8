// Asks java.lang.invoke for constants, and for the code behind call sites and polymorphic calls.
#include <fmt/core.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/indy/method_handles.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

constexpr std::string_view handle_natives = "java/lang/invoke/MethodHandleNatives", any_object = "Ljava/lang/Object;";

Object* type_in(Klass& host, std::string_view descriptor) {
  return mirror_of(runtime().classes().load_type(descriptor, host.loader));
}

Object* method_type_in(Klass& host, std::string_view descriptor) {
  Array* parameters = new_object_array(known<"java/lang/Class">(), parameter_types(descriptor),
                                       [&](std::string_view type) { return type_in(host, type); });
  return call_static(handle_natives, "findMethodHandleType", type_in(host, result_type(descriptor)), parameters);
}

Object* method_handle_in(Klass& host, MethodHandleRef handle) {
  const bool is_field = handle.action <= MethodHandleRef::put_static;
  const MemberRef member = is_field ? host.pool().field(handle.member_index) : host.pool().method(handle.member_index);
  Object* holder = mirror_of(resolve_class(host, member.class_index));
  return call_static(handle_natives, "linkMethodHandleConstant", mirror_of(host), handle.action, holder,
                     intern(member.name),
                     is_field ? type_in(host, member.descriptor) : method_type_in(host, member.descriptor));
}

Object* boxed_constant(Klass& host, uint16_t index) {
  const ConstantPool& pool = host.pool();
  const auto number = [&](ValueKind kind) { return box(value_from_bits(kind, pool.number_bits(index))); };
  switch (pool.tag(index)) {
    case PoolTag::int_: return number(ValueKind::int_);
    case PoolTag::long_: return number(ValueKind::long_);
    case PoolTag::float_: return number(ValueKind::float_);
    case PoolTag::double_: return number(ValueKind::double_);
    case PoolTag::dynamic:
      return box({kind_of(pool.dynamic_constant(index).descriptor), resolve_constant(host, index)});
    default: return from_address<Object>(resolve_constant(host, index));
  }
}

// `more` follows the arguments that call sites and constants have in common.
template <class... More>
Object* run_bootstrap(std::string_view selector, Klass& host, const DynamicRef& site, More... more) {
  // A constant may be among its own arguments, and no Java runs on the way there.
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < JavaThread::current().stack_limit())
    throw JavaException(make_stack_overflow());
  const BootstrapMethod& bootstrap = bootstrap_of(host, site);
  Object* handle = boxed_constant(host, bootstrap.handle_index);
  Object* type =
      site.descriptor.starts_with('(') ? method_type_in(host, site.descriptor) : type_in(host, site.descriptor);
  Array* arguments = new_object_array(known<"java/lang/Object">(), bootstrap.arguments,
                                      [&](uint16_t index) { return boxed_constant(host, index); });
  if (runtime().release() >= 21)
    return call_static(handle_natives, selector, mirror_of(host), handle, intern(site.name), type, arguments, more...);
  constexpr int32_t unused_pool_index = 0;
  return call_static(handle_natives, selector, mirror_of(host), unused_pool_index, handle, intern(site.name), type,
                     arguments, more...);
}

// The JDK answers with a method that takes one more argument, the appendix. The stub passes it.
template <class Link>
JavaMethod& stub_for(Klass& host, std::string_view descriptor, Link link) {
  Array* appendix = runtime().heap().new_array(known<"[Ljava/lang/Object;">(), 1);
  JavaMethod& target = method_in(runtime().heap().pin(link(appendix), host.roots));
  initialize(*target.holder);

  ClassWriter writer{runtime().classes().generated_name(host, "Call")};
  writer.add_field(access::static_ | access::final_, "appendix", any_object);
  const Signature signature{descriptor, false};
  writer.add_method(access::static_, "call", descriptor, signature.argument_slots() + 2);
  for (size_t slot = 0; const ValueKind kind : signature.arguments())
    writer.load(kind, std::exchange(slot, slot + info(kind).slots));
  writer.member_op(Opcode::getstatic, writer.name(), "appendix", any_object);
  const uint16_t index =
      writer.member_op(Opcode::invokestatic, target.holder->file->name, target.name, target.descriptor);
  writer.return_(signature.result());

  Klass& klass = define_generated(writer, host);
  klass.resolved[index] = &target;  // its class may have no name to be found by
  klass.fields[0].in<Object*>(nullptr) = appendix->data<Object*>()[0];
  klass.methods[0].inlining = JavaMethod::Inline::always;
  return klass.methods[0];
}

}  // namespace

JavaMethod& bootstrap_call_site(Klass& host, const DynamicRef& site) {
  return stub_for(host, site.descriptor,
                  [&](Array* appendix) { return run_bootstrap("linkCallSite(", host, site, appendix); });
}

JavaMethod& link_polymorphic_call(Klass& host, JavaMethod& declared, std::string_view descriptor) {
  return stub_for(host, fmt::format("({}{}", declared.holder->descriptor(), descriptor.substr(1)),
                  [&](Array* appendix) {
                    return call_static(handle_natives, "linkMethod(", mirror_of(host), MethodHandleRef::invoke_virtual,
                                       mirror_of(*declared.holder), intern(declared.name),
                                       method_type_in(host, descriptor), appendix);
                  });
}

Object* make_constant(Klass& host, uint16_t index) {
  const ConstantPool& pool = host.pool();
  if (pool.tag(index) == PoolTag::method_type) return method_type_in(host, pool.method_type(index));
  if (pool.tag(index) == PoolTag::method_handle) return method_handle_in(host, pool.method_handle(index));
  return run_bootstrap("linkDynamicConstant(", host, pool.dynamic_constant(index));
}

}  // namespace mda::jit
