// Recognizes javac's bootstrap methods, and holds what their generators share.
#include <fmt/core.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/indy/method_handles.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit {
namespace {

constexpr std::string_view string_type = "Ljava/lang/String;";

bool needs_string_of(std::string_view type) {
  const ValueKind kind = kind_of(type);
  return kind == ValueKind::float_ || kind == ValueKind::double_ ||
         (kind == ValueKind::reference && type != string_type);
}

void emit_string_of(ClassWriter& writer, ValueKind kind) {
  if (kind == ValueKind::reference)
    writer.member_op(Opcode::invokestatic, "java/lang/StringConcatHelper", "stringOf",
                     "(Ljava/lang/Object;)Ljava/lang/String;");
  else
    writer.member_op(Opcode::invokestatic, "java/lang/String", "valueOf",
                     fmt::format("({}){}", info(kind).letter, string_type));
}

}  // namespace

uint16_t Bootstrap::argument(size_t index) const {
  if (index >= arguments.size()) throw ClassFormatError("too few static arguments");
  return arguments[index];
}

Klass& define_generated(ClassWriter& writer, Klass& host) {
  Klass& klass = runtime().classes().define_generated(writer.finish(), host);
  initialize(klass);
  return klass;
}

SpillingSite make_spilling_site(Klass& host, std::string_view purpose, std::string_view descriptor, Spill how,
                                void* native, const void* context) {
  ClassWriter writer{runtime().classes().generated_name(host, purpose)};
  auto types = parameter_types(descriptor);
  const std::string_view result = result_type(descriptor);
  writer.add_method(access::static_, "call", descriptor, 16);

  // All conversions come before any store, since toString() may reach this very site.
  std::vector<size_t> slots{0};
  for (std::string_view& type : types) {
    const size_t slot = slots.back();
    slots.push_back(slot + info(kind_of(type)).slots);
    if (how == Spill::as_they_are || !needs_string_of(type)) continue;
    writer.load(kind_of(type), slot);
    emit_string_of(writer, kind_of(type));
    writer.store(ValueKind::reference, slot);
    type = string_type;
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string name = std::to_string(i);
    writer.add_field(access::static_, name, types[i]);
    writer.load(kind_of(types[i]), slots[i]);
    writer.member_op(Opcode::putstatic, writer.name(), name, types[i]);
  }
  const std::string native_descriptor = fmt::format("(J){}", result);
  writer.push_long(to_bits(context));
  writer.member_op(Opcode::invokestatic, writer.name(), "finish", native_descriptor);
  writer.return_(kind_of(result));
  writer.add_method(access::static_ | access::native, "finish", native_descriptor);

  Klass& klass = define_generated(writer, host);
  klass.methods[1].native = native;
  const std::span<JavaField> arguments = klass.fields.last(types.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i].per_thread = true;
    arguments[i].offset = low_address(&threads().original_state.spilled[i]);
  }
  return {&klass.methods[0], arguments};
}

Value take_spilled(const JavaField& argument) {
  uint64_t& own = Counters::in_copy(argument.in<uint64_t>(nullptr), JavaThread::current().copy);
  return value_from_bits(argument.kind, std::exchange(own, 0));
}

const BootstrapMethod& bootstrap_of(Klass& host, const DynamicRef& site) {
  if (!host.bootstraps)
    host.bootstraps = runtime().low().make<std::vector<BootstrapMethod>>(host.file->bootstrap_methods());
  return (*host.bootstraps)[site.bootstrap_index];
}

JavaMethod& link_call_site(Klass& host, const DynamicRef& site) {
  try {
    const BootstrapMethod& entry = bootstrap_of(host, site);
    const MemberRef method = host.pool().method(host.pool().method_handle(entry.handle_index).member_index);
    const Bootstrap bootstrap{host, site, entry.arguments};
    // Generated code names the host, which for a hidden one only java.lang.invoke can do.
    const std::string_view factory = host.hidden ? "" : method.class_name;
    if (factory == "java/lang/invoke/LambdaMetafactory") return link_lambda(bootstrap);
    if (factory == "java/lang/invoke/StringConcatFactory") return link_concat(bootstrap, method.name != "makeConcat");
    if (factory == "java/lang/runtime/ObjectMethods") return link_record_method(bootstrap);
  } catch (const ClassFormatError&) {  // not as javac writes it, so the JDK is to judge
  }
  return bootstrap_call_site(host, site);
}

}  // namespace mda::jit
