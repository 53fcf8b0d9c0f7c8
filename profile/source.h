// Opens any source of profiles: a live JVM, a core, a replay file, an AOT cache or a snapshot.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <optional>
#include <string>
#include <vector>

namespace mda {

class Progress;

enum class SourceKind : uint8_t { process, core, snapshot, replay, aot_cache };

struct SourceOptions {
  std::string libjvm;           // cores: the libjvm.so that the process ran
  std::string sysroot;          // cores: the folder under which the process's files are found
  std::optional<uint32_t> jdk;  // replay files: the feature release that wrote it
  Progress* progress = nullptr;
  bool code = true;               // processes and cores: read compiled code too
  double sample_seconds = 0;      // processes: observe for this long, and fill in Snapshot::activity
  uint32_t sample_rate = 199;     // meanwhile, take this many CPU samples for each second of CPU time; 0 for none
  bool guess_inlined = false;     // see LeafDetail
  std::string samples_file = {};  // any source: take the CPU samples from these collapsed stacks instead
  // Processes and cores: also list the unprofiled methods that these globs match.
  std::vector<std::string> methods = {};
  bool needs_profiles = true;  // processes and cores: refuse a JVM whose flags turn profiling off
};

// How a note begins that says why a process has no CPU samples.
inline constexpr std::string_view unsampled_note = "CPU time was not sampled: ";

bool is_pid(const std::string& source);  // all digits: write ./123 for a file of that name
// Files are told apart by content, never by name.
SourceKind source_kind(const std::string& source);
Snapshot open_source(const std::string& source, const SourceOptions& options = {});

}  // namespace mda
