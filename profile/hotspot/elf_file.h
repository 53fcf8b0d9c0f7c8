// The program headers and notes of an ELF file of any class and byte order.
#pragma once

#include <mda/profile/hotspot/file.h>
#include <mda/profile/hotspot/memory.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mda::hotspot {

struct Segment {
  uint32_t type, flags;
  uint64_t address, offset, file_size;
};

struct ElfFile {
  // Throws BadInput if the file is not ELF, or ends before one of its segments does.
  explicit ElfFile(const std::string& path);

  File file;
  uint8_t word_size = 8;
  std::endian order = std::endian::little;
  uint16_t type = 0, machine = 0;
  std::vector<Segment> segments;
  std::vector<uint8_t> mapped_files;  // the contents of a core's NT_FILE note; qemu writes none
};

// Calls visit(name, address, size) for each symbol of this type, such as STT_FUNC, that the file defines.
void for_each_symbol(const File& file, int type,
                     const std::function<void(std::string_view, uint64_t, uint64_t)>& visit);

// Whether the first page of a loaded library, which has its build id, is the file's. Empty if the memory lacks it.
std::optional<bool> starts_alike(const Memory& memory, Address library, const File& file);

}  // namespace mda::hotspot
