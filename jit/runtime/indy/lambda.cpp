// Lambdas and method references: a class for each site, shaped like the one that LambdaMetafactory spins.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit {
namespace {

class LambdaClass {
 public:
  explicit LambdaClass(const Bootstrap& bootstrap)
      : bootstrap_(bootstrap),
        pool_(bootstrap.host.pool()),
        writer_(runtime().classes().generated_name(bootstrap.host, "Lambda")),
        captured_(parameter_types(bootstrap.site.descriptor)),
        interface_(class_name_of(result_type(bootstrap.site.descriptor))),
        erased_(pool_.method_type(bootstrap.argument(0))),
        handle_(pool_.method_handle(bootstrap.argument(1))),
        target_(pool_.method(handle_.member_index)),
        instantiated_(pool_.method_type(bootstrap.argument(2))) {}

  JavaMethod& link() {
    // Resolving as the host applies its access rights, which the generated class is then trusted with.
    resolve_method(bootstrap_.host, handle_.member_index, Invoke{static_cast<uint8_t>(target_opcode())});
    add_factory();
    writer_.add_interface(interface_);
    add_forwarder(erased_);
    if (bootstrap_.arguments.size() > 3) add_alternatives();

    Klass& klass = define_generated(writer_, bootstrap_.host);
    if (captured_.empty()) klass.fields[0].in<Object*>(nullptr) = runtime().heap().new_object(klass);
    return klass.methods[0];
  }

 private:
  enum Flags { serializable = 1, has_markers = 2, has_bridges = 4 };

  static std::string field_name(size_t index) { return fmt::format("arg${}", index + 1); }

  Opcode target_opcode() const {
    switch (handle_.action) {
      case MethodHandleRef::invoke_virtual: return Opcode::invokevirtual;
      case MethodHandleRef::invoke_static: return Opcode::invokestatic;
      case MethodHandleRef::invoke_interface: return Opcode::invokeinterface;
      default: return Opcode::invokespecial;
    }
  }

  void load_captured(size_t index) {
    writer_.load(ValueKind::reference, 0);
    writer_.member_op(Opcode::getfield, writer_.name(), field_name(index), captured_[index]);
  }

  void add_factory() {
    writer_.add_method(access::private_ | access::static_, "get$Lambda", bootstrap_.site.descriptor, 4);
    if (captured_.empty()) {
      constexpr std::string_view name = "LAMBDA_INSTANCE$", type = "Ljava/lang/Object;";
      writer_.add_field(access::private_ | access::static_ | access::final_, name, type);
      writer_.member_op(Opcode::getstatic, writer_.name(), name, type);
    } else {
      writer_.type_op(Opcode::new_, writer_.name());
    }
    for (size_t i = 0, slot = 0; i < captured_.size(); slot += info(kind_of(captured_[i++])).slots) {
      writer_.add_field(access::private_ | access::final_, field_name(i), captured_[i]);
      writer_.op(Opcode::dup);
      writer_.load(kind_of(captured_[i]), slot);
      writer_.member_op(Opcode::putfield, writer_.name(), field_name(i), captured_[i]);
    }
    writer_.return_(ValueKind::reference);
  }

  void add_forwarder(std::string_view descriptor) {
    const bool constructs = handle_.action == MethodHandleRef::new_invoke_special;
    const std::string holder = descriptor_of(target_.class_name);
    const auto given = parameter_types(descriptor), exact = parameter_types(instantiated_);
    auto wanted = parameter_types(target_.descriptor);
    if (!constructs && handle_.action != MethodHandleRef::invoke_static) wanted.insert(wanted.begin(), holder);
    if (given.size() != exact.size() || wanted.size() != captured_.size() + given.size())
      throw ClassFormatError("a lambda whose target takes another number of arguments");

    writer_.add_method(access::public_, bootstrap_.site.name, descriptor, 2 * wanted.size() + 4);
    if (constructs) {
      writer_.type_op(Opcode::new_, target_.class_name);
      writer_.op(Opcode::dup);
    }
    for (size_t i = 0; i < captured_.size(); ++i) load_captured(i);
    for (size_t i = 0, slot = 1; i < given.size(); slot += info(kind_of(given[i++])).slots) {
      writer_.load(kind_of(given[i]), slot);
      writer_.convert(given[i], exact[i]);
      writer_.convert(exact[i], wanted[captured_.size() + i]);
    }
    writer_.member_op(target_opcode(), target_.class_name, target_.name, target_.descriptor,
                      pool_.tag(handle_.member_index) == PoolTag::interface_method);
    writer_.convert(constructs ? holder : result_type(target_.descriptor), result_type(descriptor));
    writer_.return_(kind_of(result_type(descriptor)));
  }

  // What altMetafactory takes beyond metafactory's three arguments.
  void add_alternatives() {
    size_t next = 3;
    const auto next_number = [&] { return pool_.number_bits(bootstrap_.argument(next++)); };
    const uint64_t flags = next_number();
    for (uint64_t left = flags & has_markers ? next_number() : 0; left > 0; --left)
      writer_.add_interface(pool_.class_name(bootstrap_.argument(next++)));
    for (uint64_t left = flags & has_bridges ? next_number() : 0; left > 0; --left)
      if (const auto bridge = pool_.method_type(bootstrap_.argument(next++)); bridge != erased_) add_forwarder(bridge);
    if (flags & serializable) add_serialization();
  }

  void add_serialization() {
    constexpr std::string_view form = "java/lang/invoke/SerializedLambda";
    if (!is_subtype(runtime().classes().load(interface_, bootstrap_.host.loader), known<"java/io/Serializable">()))
      writer_.add_interface("java/io/Serializable");
    writer_.add_method(access::private_ | access::final_, "writeReplace", "()Ljava/lang/Object;", 18);
    writer_.type_op(Opcode::new_, form);
    writer_.op(Opcode::dup);
    writer_.push_class(bootstrap_.host.name);
    for (const std::string_view text : {interface_, bootstrap_.site.name, erased_}) writer_.push_string(text);
    writer_.push_int(handle_.action);
    for (const std::string_view text : {target_.class_name, target_.name, target_.descriptor, instantiated_})
      writer_.push_string(text);
    writer_.push_int(static_cast<int16_t>(captured_.size()));
    writer_.type_op(Opcode::anewarray, "java/lang/Object");
    for (size_t i = 0; i < captured_.size(); ++i) {
      writer_.op(Opcode::dup);
      writer_.push_int(static_cast<int16_t>(i));
      load_captured(i);
      writer_.convert(captured_[i], "Ljava/lang/Object;");
      writer_.op(Opcode::aastore);
    }
    writer_.member_op(
        Opcode::invokespecial, form, "<init>",
        fmt::format("(Ljava/lang/Class;{0}{0}{0}I{0}{0}{0}{0}[Ljava/lang/Object;)V", "Ljava/lang/String;"));
    writer_.return_(ValueKind::reference);
  }

  const Bootstrap& bootstrap_;
  const ConstantPool& pool_;
  ClassWriter writer_;
  std::vector<std::string_view> captured_;
  std::string_view interface_, erased_;
  MethodHandleRef handle_;
  MemberRef target_;
  std::string_view instantiated_;
};

}  // namespace

JavaMethod& link_lambda(const Bootstrap& bootstrap) { return LambdaClass{bootstrap}.link(); }

}  // namespace mda::jit
