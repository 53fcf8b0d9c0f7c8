// A core file as Memory. Pages that the dump left out come from libjvm.so and the class archive, if those match.
#pragma once

#include <mda/profile/hotspot/elf_file.h>
#include <mda/profile/hotspot/memory.h>
#include <mda/profile/source.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

class CoreMemory final : public Memory {
 public:
  CoreMemory(const std::string& path, const SourceOptions& options);

  bool read(Address address, std::span<uint8_t> out) const override;
  Address libjvm() const { return libjvm_address_; }
  // Why pages could not be filled in, and what to do about it. Empty if every file was found.
  const std::string& missing_file() const { return missing_file_; }

 private:
  struct Extent {
    uint64_t size;
    const File* file;
    uint64_t offset;
  };
  using Extents = std::map<Address, Extent>;
  struct Mapping {
    Address start, end;
    uint64_t offset;
    std::string path;
  };

  std::vector<Mapping> file_mappings() const;
  std::optional<Mapping> search_link_maps() const;
  void attach_libjvm(const std::string& path);
  bool ran(const ElfFile& library) const;
  void attach_archive(const Mapping& mapping, const std::string& path);

  ElfFile core_;
  std::unique_ptr<ElfFile> libjvm_;
  std::map<std::string, File> archives_;
  Extents dumped_, filled_;
  Address libjvm_address_ = 0;
  std::string missing_file_;
};

}  // namespace mda::hotspot
