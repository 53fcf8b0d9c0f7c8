// A running process as Memory, and what /proc tells of it. Nothing here stops, signals or writes to a process.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

class ProcessMemory final : public Memory {
 public:
  explicit ProcessMemory(uint32_t pid) : pid_(pid) {}

  // Throws IoError if the process is gone or may not be read.
  bool read(Address address, std::span<uint8_t> out) const override;
  // Throws, with the cause, if the process has not loaded a libjvm.so.
  Library libjvm() const;
  std::optional<int64_t> started_ms() const;

 private:
  uint32_t pid_;
};

bool is_jvm(uint32_t pid);  // it has loaded a libjvm.so

struct RunningJvm {
  uint32_t pid;
  uint32_t uid;
  std::optional<std::string> libjvm;  // empty for a `java` process that this user may not inspect
  std::optional<std::string> main;    // the main class, jar or module
};

// By rising pid. Reads no process's memory.
std::vector<RunningJvm> list_jvms(const std::string& proc = "/proc");

}  // namespace mda::hotspot
