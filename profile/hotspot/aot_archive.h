// The file of an AOT cache or AOT configuration: its header, and its metadata at the addresses that its pointers use.
#pragma once

#include <mda/profile/hotspot/memory.h>
#include <mda/profile/hotspot/vm_layout.h>
#include <mda/profile/snapshot/snapshot.h>

#include <string_view>

namespace mda::hotspot {

// Any of HotSpot's class archives, though only some hold profiles.
bool looks_like_archive(std::string_view start_of_file);

struct ArchiveFormat;

class AotArchive final : public Memory {
 public:
  // The addresses of `file` are its offsets. Throws Unsupported for an unknown version, else BadInput.
  explicit AotArchive(const Memory& file);

  bool read(Address address, std::span<uint8_t> out) const override;
  std::vector<Address> training_records() const;  // each MethodTrainingData
  VmOffsets offsets() const;                      // those that lead from a method to its names and code
  uint32_t release() const;

  std::endian order = std::endian::little;
  bool is_configuration = false;
  VmInfo vm;
  uint8_t type_profile_width = 0, bci_profile_width = 0;

 private:
  struct Region {
    uint64_t in_file;
    Address start;
    uint64_t size;
  };

  const Memory& file_;
  const ArchiveFormat* format_ = nullptr;
  Region writable_{}, read_only_{};
  Address training_vtable_ = 0;
};

}  // namespace mda::hotspot
