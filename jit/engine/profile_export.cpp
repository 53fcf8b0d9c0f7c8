// Copies the VM's profiles into a Snapshot.
#include <mda/jit/engine/code_export.h>
#include <mda/jit/engine/machine.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/profiling/specializations.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>
#include <mda/profile/snapshot/constants.h>

#include <fmt/core.h>
#include <unistd.h>

namespace mda::jit {
namespace {

std::optional<std::string> constant_text(const ConstantPool& pool, uint16_t index) {
  switch (pool.tag(index)) {
    case PoolTag::class_: return java_class_name(pool.class_name(index));
    case PoolTag::field:
      return fmt::format("{}::{}", java_class_name(pool.field(index).class_name), pool.field(index).name);
    case PoolTag::method:
    case PoolTag::interface_method: {
      const MemberRef method = pool.method(index);
      return fmt::format("{}::{}{}", java_class_name(method.class_name), method.name, method.descriptor);
    }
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
  for (const Instruction& instruction : Instructions{method.code.bytes}) {
    if (!has_pool_operand(instruction.opcode)) continue;
    if (auto text = constant_text(pool, instruction.pool_index()))
      out.references.push_back({instruction.bci, from_modified_utf8(std::move(*text))});
    if (opcode_info(instruction.opcode).operand == Operand::constant &&
        pool.tag(instruction.pool_index()) != PoolTag::dynamic)
      out.constants.push_back({instruction.bci, constant_digest(pool, instruction.pool_index())});
  }
}

Method export_method(const MethodRecord& record) {
  const JavaMethod& method = record.method;
  const Klass& holder = *method.holder;
  Method out;
  MethodRef names = reference_to(method);
  out.class_name = std::move(names.class_name);
  out.name = std::move(names.name);
  out.descriptor = std::move(names.descriptor);
  out.is_jdk = holder.origin == Klass::Origin::jdk;
  out.loader = loader_label(holder);
  if (const std::string_view source = holder.file->text_attribute(holder.file->attributes, "SourceFile");
      !source.empty())
    out.source_file = from_modified_utf8(std::string{source});
  out.access_flags = method.flags;
  out.mdo.assign(record.data.bytes().begin(), record.data.bytes().end());
  out.bytecode.assign(method.code.bytes.begin(), method.code.bytes.end());
  for (const LineNumber entry : method.lines()) out.lines.push_back({entry.bci, entry.line});
  export_operands(method, out);
  out.invocations = *record.invocations();
  out.backedges = *record.backedges();
  out.level = level_of(record.start.best != nullptr ? record.start.best->kind : CodeKind::first);
  out.osr_level = record.osr_level();
  out.barred_from_optimizer = record.barred;
  return out;
}

// Null unless the site is a cast or an instanceof that has been linked.
const Klass* checked_type(const JavaMethod& method, const Record& site) {
  if (site.kind() != Kind::type_check) return nullptr;
  const Instruction check = decode(method.code.bytes, site.bci());
  const bool names_class = has_pool_operand(check.opcode) && method.holder->pool().tag(check.u2()) == PoolTag::class_;
  return names_class ? static_cast<const Klass*>(method.holder->resolved[check.u2()]) : nullptr;
}

Snapshot snapshot_at_safepoint(Machine& machine) {
  for (const auto& [place, tally] : machine.compiler.site_counters.tallies) tally->flush_all();
  machine.publish_counts();
  Snapshot snapshot;
  snapshot.vm = {"mdarun", MDA_VERSION};
  snapshot.process.pid = static_cast<uint32_t>(getpid());
  snapshot.process.started_ms = machine.runtime.started_ms;
  snapshot.process.command = machine.command;
  snapshot.taken_ms = unix_time_ms();
  snapshot.uptime_ms = machine.runtime.uptime_ms();
  snapshot.flags = machine.options.policy->flags();
  snapshot.policy = machine.options.policy->name();
  if (machine.options.tiers != Tiers::tiered) snapshot.flags["TieredStopAtLevel"] = tiering::profiled;
  snapshot.layout = native_layout();
  snapshot.flags["TypeProfileWidth"] = snapshot.layout.type_profile_width;
  std::map<std::string, const Klass*> checked;
  for (const MethodRecord& record : machine.tiers.records()) {
    if (*record.invocations() == 0) continue;
    snapshot.methods.push_back(export_method(record));
    for (const Record& site : record.data.records()) {
      if (const Klass* type = checked_type(record.method, site)) checked.emplace(class_label(*type), type);
      for (uint32_t row = 0; row < site.row_count(); ++row)
        if (const uint64_t klass = site.row(row).klass; klass != 0 && !snapshot.classes.contains(klass))
          snapshot.classes[klass] = class_label(*from_address<Klass>(klass));
    }
  }
  for (const auto& [name, type] : checked)
    snapshot.checked_types.push_back({name, type->is_interface(), type->check_offset == 0});
  if (machine.options.compiler_events)
    snapshot.events.compiler = static_cast<const EventLog&>(*machine.events).events();
  const SiteCounters& counters = machine.compiler.site_counters;
  if (machine.options.allocations) snapshot.events.allocations = machine.allocations.profile(counters);
  if (machine.options.specializations) snapshot.events.specializations = specialization_profile(counters);
  export_code(machine, snapshot);

  return snapshot;
}

}  // namespace

Snapshot take_snapshot(Machine& machine) {
  Snapshot snapshot;
  threads().stop_the_world([&] { snapshot = snapshot_at_safepoint(machine); });
  return snapshot;
}

}  // namespace mda::jit
