// The dynamic symbols of a shared library, read from its image in memory. The file may be stripped or gone.
#pragma once

#include <mda/profile/hotspot/memory.h>

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace mda::hotspot {

// A part of a file in a process's memory.
struct Mapping {
  Address start, end;
  uint64_t offset;
  std::string path;
};
// A library's mappings. The first starts at its ELF header.
using Library = std::vector<Mapping>;

using Symbols = std::unordered_map<std::string, Address>;

// Empty if none of the mappings is of libjvm.so.
Library find_libjvm(const std::vector<Mapping>& mappings);
// Package managers rename a library before they delete it, so only the start of the file name is compared.
bool is_libjvm(std::string_view path);

// A Reader with the word size and byte order of the ELF image at `base`.
Reader reader_for_library(const Memory& memory, Address base);
Symbols exported_symbols(Reader& reader, const Library& library, std::string_view prefix);

}  // namespace mda::hotspot
