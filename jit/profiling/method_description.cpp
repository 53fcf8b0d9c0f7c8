// Reads a method's names, lines and operands from its class file.
#include <fmt/core.h>
#include <mda/jit/profiling/method_description.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/profile/snapshot/constants.h>

namespace mda::jit {
namespace {

std::string member_text(const MemberRef& member, std::string_view descriptor) {
  std::string text;
  text.reserve(member.class_name.size() + 2 + member.name.size() + descriptor.size());
  append_java_class_name(text, member.class_name);
  text.append("::").append(member.name).append(descriptor);
  return text;
}

std::optional<std::string> constant_text(const ConstantPool& pool, uint16_t index) {
  switch (pool.tag(index)) {
    case PoolTag::class_: return java_class_name(pool.class_name(index));
    case PoolTag::field: return member_text(pool.field(index), "");
    case PoolTag::method:
    case PoolTag::interface_method: return member_text(pool.method(index), pool.call_descriptor(index));
    case PoolTag::invoke_dynamic:
      return fmt::format("{}{}", pool.invoke_dynamic(index).name, pool.invoke_dynamic(index).descriptor);
    default: return std::nullopt;
  }
}

uint32_t constant_digest(const ConstantPool& pool, uint16_t index) {
  const PoolTag kind = pool.tag(index);
  const auto of_name = [&](std::string name) { return text_digest(kind, from_modified_utf8(std::move(name))); };
  switch (kind) {
    case PoolTag::int_:
    case PoolTag::float_:
    case PoolTag::long_:
    case PoolTag::double_: return number_digest(kind, pool.number_bits(index));
    case PoolTag::string: return text_digest(kind, pool.string(index));
    case PoolTag::method_type: return of_name(std::string{pool.method_type(index)});
    case PoolTag::method_handle:
      return of_name(constant_text(pool, pool.method_handle(index).member_index).value_or(""));
    default: return of_name(constant_text(pool, index).value_or(""));
  }
}

void export_operands(const JavaMethod& method, mda::Method& out) {
  const ConstantPool& pool = method.holder->pool();
  constexpr size_t usual_bytes_per_reference = 6;
  out.references.reserve(method.code.bytes.size() / usual_bytes_per_reference + 1);
  for (const Instruction& instruction : Instructions{method.code.bytes}) {
    if (!has_pool_operand(instruction.opcode)) continue;
    if (auto text = constant_text(pool, instruction.pool_index()))
      out.references.push_back({instruction.bci, from_modified_utf8(std::move(*text))});
    // What the VM's own classes load is an address, which would make every run's code look changed.
    if (opcode_info(instruction.opcode).operand == Operand::constant && !method.holder->is_generated &&
        pool.tag(instruction.pool_index()) != PoolTag::dynamic)
      out.constants.push_back({instruction.bci, constant_digest(pool, instruction.pool_index())});
  }
}

}  // namespace

Method describe(const JavaMethod& method) {
  const Klass& holder = *method.holder;
  Method out;
  MethodRef names = reference_to(method);
  out.class_name = std::move(names.class_name);
  out.name = std::move(names.name);
  out.descriptor = std::move(names.descriptor);
  out.loader = loader_label(holder);
  if (const std::string_view source = holder.file->text_attribute(holder.file->attributes, "SourceFile");
      !source.empty())
    out.source_file = from_modified_utf8(std::string{source});
  out.bytecode.assign(method.code.bytes.begin(), method.code.bytes.end());
  const std::vector<LineNumber> lines = method.lines();
  out.lines.reserve(lines.size());
  for (const LineNumber entry : lines) out.lines.push_back({entry.bci, entry.line});
  export_operands(method, out);
  return out;
}

}  // namespace mda::jit
