// Takes the MDO in the cache's file from the one in memory, which began as a copy of it.
#include <fmt/core.h>
#include <mda/profile/hotspot/file.h>
#include <mda/profile/hotspot/training_counts.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// Only full rows say that `count` is overflow, so where it is, an emptied row repeats a class with a count of 0.
void drop_idle_rows(MethodDataWriter& own, const Record& record) {
  const TypeProfile types = record.type_profile();
  const bool overflowed = types.other != 0u;
  if (types.recorded == 0 && types.other > 0u) return;
  for (uint32_t row = 0; row < record.row_count(); ++row)
    if (record.row(row).count == 0)
      own.set_cell(record, own.layout().receiver_cell(row), overflowed ? types.rows[0].klass : 0);
}

void subtract_training(const Layout& layout, const File& file, uint64_t offset, Method& method) {
  std::vector<uint8_t> stored(method.mdo.size()), bytes = method.mdo;
  if (!file.read(offset, stored)) throw BadInput("the cache is cut short");
  MethodDataWriter training{stored, layout};
  MethodDataWriter own{bytes, layout};
  if (training.bytes().size() != bytes.size()) throw BadInput("the sizes differ");
  // The file has its classes at other addresses, but rows are never evicted.
  for (const Record& record : training.records())
    for (uint32_t row = 0; row < record.row_count(); ++row)
      training.set_cell(record, layout.receiver_cell(row), own.record_at(record.position()).row(row).klass);
  Subtraction less;
  own.subtract(training, less);
  for (const Record& record : own.records()) {
    if (has_receivers(record.kind())) drop_idle_rows(own, record);
    if (record.trap_state() == training.record_at(record.position()).trap_state()) own.set_trap_state(record, {});
  }
  method.mdo = std::move(bytes);
  if (method.invocations) method.invocations = less(method.invocations, training.invocations());
  if (method.backedges) method.backedges = less(method.backedges, training.backedges());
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
