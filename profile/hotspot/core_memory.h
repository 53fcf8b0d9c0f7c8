// A core file as Memory. Pages that the dump left out come from libjvm.so and the class archive, if those match.
#pragma once

#include <mda/profile/hotspot/elf_file.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/source.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace mda::hotspot {

class CoreMemory final : public Memory {
 public:
  CoreMemory(const std::string& path, const SourceOptions& options);

  bool read(Address address, std::span<uint8_t> out) const override;
  std::optional<FilePlace> file_at(Address address) const override;
  const Library& libjvm() const { return libjvm_; }
  // Why pages could not be filled in, and what to do about it. Empty if every file was found.
  const std::string& missing_file() const { return missing_file_; }

 private:
  struct Extent {
    uint64_t size;
    const File* file;
    uint64_t offset;
  };
  using Extents = std::map<Address, Extent>;

  std::vector<Mapping> file_mappings() const;
  Library search_link_maps() const;
  void attach_libjvm(const std::string& path);
  bool ran(const ElfFile& library) const;
  void attach_archive(const Mapping& mapping, const std::string& path);

  ElfFile core_;
  std::unique_ptr<ElfFile> libjvm_file_;
  std::map<std::string, File> archives_;
  Extents dumped_, filled_;
  Library libjvm_;
  std::string missing_file_;
};

}  // namespace mda::hotspot
