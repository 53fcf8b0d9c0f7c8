// A running process as Memory. Nothing here stops, signals or writes to a process.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/snapshot/snapshot.h>
#include <sys/uio.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

class ProcessMemory final : public Memory {
 public:
  // Throws, with the cause, unless the process has loaded a libjvm.so.
  explicit ProcessMemory(uint32_t pid);

  // Both throw IoError if the process is gone or may not be read.
  bool read(Address address, std::span<uint8_t> out) const override;
  void read_each(std::span<const Address> addresses, size_t size, std::span<uint8_t> out) const override;
  bool is_running() const override { return true; }
  std::optional<FilePlace> file_at(Address address) const override;

  const Library& libjvm() const { return libjvm_; }
  void describe(Snapshot& snapshot) const;  // sets its pid, identity and times

 private:
  size_t read_parts(std::span<const iovec> parts, std::span<uint8_t> out) const;  // returns the bytes read

  uint32_t pid_;
  mutable std::atomic<uint32_t> thread_;  // one that is alive, through which the memory is read
  std::vector<Mapping> mappings_;
  Library libjvm_;
  uint64_t start_ticks_ = 0;
};

}  // namespace mda::hotspot
