// Subtracts one MDO from another, cell by cell. Rows are never evicted, so a row holds the same class in both.
#include <fmt/core.h>
#include <mda/profile/hotspot/file.h>
#include <mda/profile/hotspot/training_counts.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

uint64_t gain(std::optional<uint64_t> now, std::optional<uint64_t> before) {
  return now.value_or(0) - std::min(now.value_or(0), before.value_or(0));
}

// Only full rows say that `count` is overflow, so where it is, an emptied row repeats a class with a count of 0.
void drop_idle_rows(MethodDataWriter& own, const Record& record) {
  const TypeProfile types = record.type_profile();
  const bool overflowed = types.other != 0u;
  if (types.recorded == 0 && types.other > 0u) return;
  for (uint32_t row = 0; row < record.row_count(); ++row)
    if (record.row(row).count == 0)
      own.set_cell(record, own.layout().receiver_cell(row), overflowed ? types.rows[0].klass : 0);
}

void subtract_records(MethodDataWriter& own, const MethodData& training) {
  for (const Record& record : own.records()) {
    const Record before = training.record_at(record.position());
    if (before.kind() != record.kind() || before.size() != record.size()) throw BadInput("the records differ");
    for (uint32_t cell = 0; cell < record.cell_count(); ++cell)
      if (own.layout().field(record.kind(), cell, record.cell_count()).holds == Holds::count)
        own.set_cell(record, cell, gain(record.cell(cell), before.cell(cell)));
    if (has_receivers(record.kind())) drop_idle_rows(own, record);
    if (record.trap_state() == before.trap_state()) own.set_trap_state(record, {});
  }
}

void subtract_header(MethodDataWriter& own, const MethodData& training) {
  own.set_start_values(gain(own.invocations_start(), training.invocations()),
                       gain(own.backedges_start(), training.backedges()));
  own.set_invocations(gain(own.invocations(), training.invocations()));
  own.set_backedges(gain(own.backedges(), training.backedges()));
  own.set_decompile_count(gain(own.decompile_count(), training.decompile_count()));
  own.set_overflow_trap_count(gain(own.overflow_trap_count(), training.overflow_trap_count()));
  own.set_overflow_recompile_count(gain(own.overflow_recompile_count(), training.overflow_recompile_count()));
  for (uint32_t reason = 0; reason < own.layout().trap_history_length; ++reason)
    own.set_trap_count(reason, false, gain(own.trap_count(reason, false), training.trap_count(reason, false)));
}

void subtract_training(const Layout& layout, const File& file, uint64_t offset, Method& method) {
  std::vector<uint8_t> stored(method.mdo.size()), bytes = method.mdo;
  if (!file.read(offset, stored)) throw BadInput("the cache is cut short");
  const MethodData training{stored, layout};
  MethodDataWriter own{bytes, layout};
  if (training.bytes().size() != bytes.size() || training.normal_data_size() != own.normal_data_size())
    throw BadInput("the sizes differ");
  subtract_records(own, training);
  subtract_header(own, training);
  method.mdo = std::move(bytes);
  method.invocations = gain(method.invocations, training.invocations());
  method.backedges = gain(method.backedges, training.backedges());
}

}  // namespace

void separate_training_counts(AttachedVm& vm, const Walked& walked, Snapshot& snapshot) {
  if (vm.flag("AOTReplayTraining") != 1) return;
  const auto bound = [&](std::string_view which) {
    return vm.reader.word(
        vm.tables.address(fmt::format("MetaspaceObj::_{}_metaspace_{}", vm.release >= 26 ? "aot" : "shared", which)));
  };
  const Address first = bound("base"), end = bound("top");
  std::optional<File> file;
  uint64_t trained = 0, mixed = 0;
  for (size_t i = 0; i < walked.mdos.size(); ++i) {
    if (walked.mdos[i] < first || walked.mdos[i] >= end) continue;
    Method& method = snapshot.methods[i];
    method.mdo_with_training = method.mdo;
    ++trained;
    try {
      const std::optional<FilePlace> place = vm.memory.file_at(walked.mdos[i]);
      if (!place) throw IoError("the cache's file is gone");
      if (!file) file.emplace(place->path);
      subtract_training(snapshot.layout, *file, place->offset, method);
    } catch (const Error&) {
      method.invocations = method.backedges = std::nullopt;
      ++mixed;
    }
  }
  if (mixed != 0)
    snapshot.notes.push_back(
        fmt::format("The counts of {} include those of the AOT cache's training run, since its file could not be read.",
                    counted(mixed, "method")));
  if (trained != mixed)
    snapshot.notes.push_back(
        fmt::format("The profiles of {} began in the AOT cache's training run. Counts are this run's own, while the "
                    "compiler sees the sum.",
                    counted(trained - mixed, "method")));
}

}  // namespace mda::hotspot
