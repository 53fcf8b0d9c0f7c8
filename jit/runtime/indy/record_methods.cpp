// toString, hashCode and equals of records.
#include <fmt/core.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit {
namespace {

using Components = std::span<const MemberRef>;

void load_component(ClassWriter& writer, size_t slot, const MemberRef& component) {
  writer.load(ValueKind::reference, slot);
  writer.member_op(Opcode::getfield, component.class_name, component.name, component.descriptor);
}

std::string_view simple_name_of(const ClassFile& file) {
  for (const InnerClass& row : file.inner_classes())
    if (row.simple_name != 0 && file.pool.class_name(row.inner) == file.name) return file.pool.utf8(row.simple_name);
  return file.name.substr(file.name.rfind('/') + 1);
}

void emit_to_string(ClassWriter& writer, const Klass& record, Components components) {
  constexpr std::string_view builder = "java/lang/StringBuilder";
  const auto append = [&](std::string_view type) {
    writer.member_op(Opcode::invokevirtual, builder, "append", fmt::format("({})L{};", type, builder));
  };
  writer.type_op(Opcode::new_, builder);
  writer.op(Opcode::dup);
  writer.push_string(fmt::format("{}[", simple_name_of(*record.file)));
  writer.member_op(Opcode::invokespecial, builder, "<init>", "(Ljava/lang/String;)V");
  for (const MemberRef& component : components) {
    writer.push_string(fmt::format("{}{}=", &component == components.data() ? "" : ", ", component.name));
    append("Ljava/lang/String;");
    load_component(writer, 0, component);
    const ValueKind kind = kind_of(component.descriptor);
    append(kind == ValueKind::reference                           ? "Ljava/lang/Object;"
           : kind == ValueKind::byte || kind == ValueKind::short_ ? "I"
                                                                  : component.descriptor);
  }
  writer.push_int(']');
  append("C");
  writer.member_op(Opcode::invokevirtual, builder, "toString", "()Ljava/lang/String;");
  writer.return_(ValueKind::reference);
}

void emit_hash_code(ClassWriter& writer, Components components) {
  writer.push_int(0);
  for (const MemberRef& component : components) {
    writer.push_int(31);
    writer.op(Opcode::imul);
    load_component(writer, 0, component);
    const ValueKind kind = kind_of(component.descriptor);
    if (kind == ValueKind::reference)
      writer.member_op(Opcode::invokestatic, "java/util/Objects", "hashCode", "(Ljava/lang/Object;)I");
    else if (kind != ValueKind::int_)
      writer.member_op(Opcode::invokestatic, info(kind).box, "hashCode", fmt::format("({})I", component.descriptor));
    writer.op(Opcode::iadd);
  }
  writer.return_(ValueKind::int_);
}

// Compares the top two values, and branches if they differ.
size_t branch_if_different(ClassWriter& writer, ValueKind kind) {
  switch (kind) {
    case ValueKind::reference:
      writer.member_op(Opcode::invokestatic, "java/util/Objects", "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
      return writer.branch(Opcode::ifeq);
    case ValueKind::float_:
    case ValueKind::double_:
      writer.member_op(Opcode::invokestatic, info(kind).box, "compare", fmt::format("({0}{0})I", info(kind).letter));
      return writer.branch(Opcode::ifne);
    case ValueKind::long_: writer.op(Opcode::lcmp); return writer.branch(Opcode::ifne);
    default: return writer.branch(Opcode::if_icmpne);
  }
}

void emit_equals(ClassWriter& writer, const Klass& record, Components components) {
  writer.load(ValueKind::reference, 0);
  writer.load(ValueKind::reference, 1);
  const size_t if_same = writer.branch(Opcode::if_acmpeq);
  writer.load(ValueKind::reference, 1);
  writer.type_op(Opcode::instanceof_, record.name);
  std::vector<size_t> if_different{writer.branch(Opcode::ifeq)};
  for (size_t i = components.size(); i-- > 0;) {  // last first, as the JDK does
    load_component(writer, 0, components[i]);
    load_component(writer, 1, components[i]);
    if_different.push_back(branch_if_different(writer, kind_of(components[i].descriptor)));
  }
  writer.bind(if_same);
  writer.push_int(1);
  writer.return_(ValueKind::boolean);
  for (const size_t branch : if_different) writer.bind(branch);
  writer.push_int(0);
  writer.return_(ValueKind::boolean);
}

}  // namespace

JavaMethod& link_record_method(const Bootstrap& bootstrap) {
  Klass& host = bootstrap.host;
  const Klass& record = resolve_class(host, bootstrap.argument(0));
  std::vector<MemberRef> components;
  for (size_t i = 2; i < bootstrap.arguments.size(); ++i)
    components.push_back(host.pool().field(host.pool().method_handle(bootstrap.argument(i)).member_index));

  ClassWriter writer{runtime().classes().generated_name(host, "Record")};
  const std::string_view name = bootstrap.site.name;
  if (!record.file) throw ClassFormatError("a record that is no class");
  writer.add_method(access::static_, name, bootstrap.site.descriptor, 4);
  if (name == "toString")
    emit_to_string(writer, record, components);
  else if (name == "hashCode")
    emit_hash_code(writer, components);
  else if (name == "equals")
    emit_equals(writer, record, components);
  else
    throw ClassFormatError("an unknown record method");
  return define_generated(writer, host).methods[0];
}

}  // namespace mda::jit
