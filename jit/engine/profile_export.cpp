// Copies the VM's profiles into a Snapshot.
#include <mda/jit/engine/code_export.h>
#include <mda/jit/engine/machine.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/profiling/method_description.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/profiling/specializations.h>
#include <mda/jit/runtime/objects/pages.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/parallel.h>

#include <fmt/core.h>
#include <unistd.h>

namespace mda::jit {
namespace {

constexpr size_t methods_for_two_threads = 500, methods_at_a_time = 64;

// All but its description.
void export_profile(const MethodRecord& record, Method& out) {
  out.is_jdk = record.method.holder->origin == Klass::Origin::jdk;
  out.access_flags = record.method.flags;
  out.mdo.assign(record.data.bytes().begin(), record.data.bytes().end());
  out.invocations = *record.invocations();
  out.backedges = *record.backedges();
  out.level = level_of(record.start.best != nullptr ? record.start.best->kind : CodeKind::first);
  out.osr_level = record.osr_level();
  out.barred_from_optimizer = record.barred;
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
          export_profile(*records[i], snapshot.methods[i] = describe(records[i]->method));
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
    MethodSource methods{records.size(), {}, [&] { export_sections(machine, records, snapshot); }};
    size_t described = 0;
    for (const EarlyDescriptions::Batch& batch : machine.tiers.descriptions()) {
      std::vector<uint32_t> indices;
      for (uint32_t i = 0; i < batch.methods.size() && described < records.size(); ++i)
        if (batch.methods[i] == &records[described]->method) indices.push_back(i), ++described;
      if (!indices.empty()) methods.described.push_back({batch.packed, std::move(indices)});
    }
    methods.at = [&](size_t index, Method& spare) -> const Method& {
      if (index >= described) spare = describe(records[index]->method);
      export_profile(*records[index], spare);
      return spare;
    };
    file = encode_snapshot(snapshot, methods);
  });
  return file;
}

}  // namespace mda::jit
