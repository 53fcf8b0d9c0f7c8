// Opens each HotSpot source, and adds to an error what only that source knows.
#include <fmt/core.h>
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/file.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/jit_health.h>
#include <mda/profile/hotspot/observation.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/profile/snapshot/two_reads.h>
#include <mda/profile/support/files.h>

namespace mda::hotspot {

Snapshot read_process(uint32_t pid, const SourceOptions& options) {
  const ProcessMemory process{pid};
  try {
    AttachedVm vm{process, process.libjvm()};
    Snapshot snapshot = options.sample_seconds > 0 ? observe_vm(vm, pid, options) : read_vm_once(vm, options).snapshot;
    process.describe(snapshot);
    snapshot.health.warm = is_warm(snapshot);
    return snapshot;
  } catch (const NotStarted& error) {
    throw IoError(fmt::format("process {}: {}; try again", pid, error.what()));
  } catch (const Fault& fault) {
    throw IoError(fmt::format("process {}: the JVM is still starting or is shutting down ({})", pid, fault.what()));
  } catch (const Unsupported& error) {
    throw Unsupported(fmt::format("process {}: {}", pid, error.what()));
  }
}

Snapshot read_core(const std::string& path, const SourceOptions& options) {
  const CoreMemory core{path, options};
  try {
    Snapshot snapshot = read_vm(core, core.libjvm(), options);
    if (!snapshot.skipped.empty() && !core.missing_file().empty())
      snapshot.notes.push_back(fmt::format("The core may lack pages: {}.", core.missing_file()));
    return snapshot;
  } catch (const NotStarted& error) {
    throw BadInput(fmt::format("{}: {}", path, error.what()));
  } catch (const Fault& fault) {
    if (core.missing_file().empty()) throw BadInput(fmt::format("{} is damaged: {}", path, fault.what()));
    throw BadInput(fmt::format("{} lacks pages that the JVM had mapped from files: {}", path, core.missing_file()));
  } catch (const Unsupported& error) {
    throw Unsupported(fmt::format("{}: {}", path, error.what()));
  }
}

Snapshot read_aot_cache(const std::string& path) {
  const FileMemory file{path};
  return with_context(path, [&] { return parse_aot_cache(file); });
}

Snapshot read_replay(const std::string& path, const SourceOptions& options) {
  const std::string text = read_file(path, max_replay_size);
  return with_context(path, [&] { return parse_replay(text, options); });
}

}  // namespace mda::hotspot
