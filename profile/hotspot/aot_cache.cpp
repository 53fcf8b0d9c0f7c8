// Reads a training run's profiles out of an AOT cache, or out of the configuration file that the cache is made from.
#include <fmt/core.h>
#include <mda/profile/hotspot/aot_archive.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/hotspot/vm_walk.h>

namespace mda::hotspot {
namespace {

// A method points at neither its MDO nor its counters in the file, so both are found through its training record.
std::vector<ArchivedMethod> archived_methods(const AotArchive& archive, Reader& reader) {
  constexpr uint32_t method = 24, highest_level = 64, counters = 80, mdo = 88;
  std::vector<ArchivedMethod> methods;
  for (const Address record : archive.training_records())
    if (reader.word(record + method) != 0 && reader.word(record + mdo) != 0)  // else its class was left out
      methods.push_back({reader.word(record + method), reader.word(record + mdo), reader.word(record + counters),
                         reader.u32(record + highest_level)});
  return methods;
}

Layout archive_layout(const AotArchive& archive, bool jvmci) {
  Layout layout = layout_of_release(archive.release(), 8, jvmci);
  layout.order = archive.order;
  layout.header = mdo_header_since_jdk25(layout);
  layout.type_profile_width = archive.type_profile_width;
  layout.bci_profile_width = archive.bci_profile_width;
  layout.check();
  return layout;
}

}  // namespace

Snapshot parse_aot_cache(const Memory& file) {
  const AotArchive archive{file};
  Reader reader{archive, 8, archive.order};
  const VmOffsets offsets = archive.offsets();
  const std::vector<ArchivedMethod> methods = archived_methods(archive, reader);
  if (methods.empty())
    throw Unsupported("the archive holds classes but no profiles; those come from a run with -XX:AOTCacheOutput");

  // The file does not say whether the JVM was built with JVMCI, which lengthens an MDO's header.
  std::optional<std::string> first_error;
  for (const bool jvmci : {true, false}) {
    if (jvmci && !jvmci_releases.has(archive.release())) continue;
    Snapshot snapshot;
    snapshot.vm = archive.vm;
    snapshot.layout = archive_layout(archive, jvmci);
    const std::optional<std::string> error = walk_archive({reader, offsets}, methods, snapshot);
    if (!first_error) first_error = error;
    if (error) continue;
    snapshot.notes.emplace_back(
        "These are a training run's profiles: only of methods that it compiled or inlined, and without the rows of "
        "classes that were not archived.");
    if (!archive.is_configuration)
      snapshot.notes.emplace_back(
          "The JDK's own methods also gained counts while the cache was made; its configuration file has none of "
          "those.");
    return snapshot;
  }
  throw UnknownLayout(fmt::format("in version {}, {}", archive.vm.version.value_or("?"), first_error.value_or("")));
}

}  // namespace mda::hotspot
