// Finds JVMs by the files that they have mapped.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>

#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

struct MappedFiles {
  // The main class or jar, if this is an mdarun that is running one.
  std::optional<std::string> mdarun_main() const;

  int error = 0;
  std::vector<Mapping> mappings;
};
MappedFiles find_mapped_files(const std::string& thread_folder);

// The process itself, or the last that it has started, directly or through others. What a JVM starts is left out.
std::optional<uint32_t> newest_jvm_under(uint32_t pid);

struct RunningJvm {
  uint32_t pid;
  uint32_t uid;
  std::optional<std::string> libjvm;  // empty for a `java` process that this user may not inspect
  std::optional<std::string> main;    // the main class, jar or module
};

// By rising pid. Reads no process's memory.
std::vector<RunningJvm> list_jvms(const std::string& proc = "/proc");

}  // namespace mda::hotspot
