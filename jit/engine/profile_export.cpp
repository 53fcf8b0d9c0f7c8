// Copies the VM's profiles into a Snapshot.
#include <mda/jit/engine/code_export.h>
#include <mda/jit/engine/machine.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/profiling/specializations.h>
#include <mda/jit/runtime/objects/pages.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>
#include <mda/profile/snapshot/constants.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/parallel.h>

#include <fmt/core.h>
#include <unistd.h>

namespace mda::jit {
namespace {

constexpr size_t methods_for_two_threads = 500, methods_at_a_time = 64;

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
  const std::vector<LineNumber> lines = method.lines();
  out.lines.reserve(lines.size());
  for (const LineNumber entry : lines) out.lines.push_back({entry.bci, entry.line});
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

void export_classes(std::span<const MethodRecord* const> records, Snapshot& snapshot) {
  std::unordered_set<const Klass*> checked;
  for (const MethodRecord* record : records) {
    for (const Record& site : record->data.records()) {
      if (const Klass* type = checked_type(record->method, site); type != nullptr && checked.insert(type).second)
        snapshot.checked_types.push_back({class_label(*type), type->is_interface(), type->check_offset == 0});
      for (uint32_t row = 0; row < site.row_count(); ++row)
        if (const uint64_t klass = site.row(row).klass; klass != 0 && !snapshot.classes.contains(klass))
          snapshot.classes[klass] = class_label(*from_address<Klass>(klass));
    }
  }
  auto& types = snapshot.checked_types;
  std::ranges::stable_sort(types, {}, &CheckedType::name);
  const auto same_name = [](const CheckedType& a, const CheckedType& b) { return a.name == b.name; };
  types.erase(std::unique(types.begin(), types.end(), same_name), types.end());
}

std::vector<const MethodRecord*> records_that_ran(const Machine& machine) {
  std::vector<const MethodRecord*> records;
  for (const MethodRecord& record : machine.tiers.records())
    if (*record.invocations() != 0) records.push_back(&record);
  return records;
}

// All that is large, but for the methods.
void export_sections(Machine& machine, std::span<const MethodRecord* const> records, Snapshot& snapshot) {
  prepare_malloc();
  export_code(machine, snapshot);
  export_classes(records, snapshot);
  if (machine.options.compiler_events)
    snapshot.events.compiler = static_cast<const EventLog&>(*machine.events).events();
  const SiteCounters& counters = machine.compiler.site_counters;
  if (machine.options.allocations) snapshot.events.allocations = machine.allocations.profile(counters);
  if (machine.options.specializations) snapshot.events.specializations = specialization_profile(counters);
}

// The world must stay stopped until the snapshot is whole.
Snapshot begin_snapshot(Machine& machine) {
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
  return snapshot;
}

}  // namespace

// The second thread is none of the VM's, so it may only read.
Snapshot take_snapshot(Machine& machine) {
  Snapshot snapshot;
  threads().stop_the_world([&] {
    snapshot = begin_snapshot(machine);
    const std::vector<const MethodRecord*> records = records_that_ran(machine);
    snapshot.methods.resize(records.size());
    std::atomic<size_t> next = 0;
    const auto export_methods = [&] {
      for (size_t first = 0; (first = next.fetch_add(methods_at_a_time)) < records.size();)
        for (size_t i = first; i < std::min(first + methods_at_a_time, records.size()); ++i)
          snapshot.methods[i] = export_method(*records[i]);
    };
    in_parallel(
        records.size() >= methods_for_two_threads,
        [&] {
          export_sections(machine, records, snapshot);
          export_methods();
        },
        [&] {
          prepare_malloc();
          export_methods();
        });
  });
  return snapshot;
}

std::vector<uint8_t> take_encoded_snapshot(Machine& machine) {
  std::vector<uint8_t> file;
  threads().stop_the_world([&] {
    Snapshot snapshot = begin_snapshot(machine);
    const std::vector<const MethodRecord*> records = records_that_ran(machine);
    const auto make = [&](size_t index, Method& spare) -> const Method& {
      return spare = export_method(*records[index]);
    };
    file = encode_snapshot(snapshot, {records.size(), make, [&] { export_sections(machine, records, snapshot); }});
  });
  return file;
}

}  // namespace mda::jit
