// Names the functions in a process's libraries, from the symbol tables in their files.
#pragma once

#include <mda/profile/hotspot/elf_file.h>

#include <map>

namespace mda::hotspot {

struct NativeFunction {
  std::string library;  // its file name; empty if the address is in no file
  std::string name;     // without parameters; empty if the file is stripped, gone, or not the one that was loaded
};

class NativeSymbols {
 public:
  explicit NativeSymbols(const Memory& memory) : memory_(memory) {}
  NativeFunction at(Address pc);

 private:
  struct Symbol {
    uint64_t offset, size;  // in the file
    std::string name;
  };
  std::vector<Symbol> read_library(const FilePlace& place, Address pc) const;

  const Memory& memory_;
  std::map<std::string, std::vector<Symbol>> libraries_;  // by path, each by rising offset
};

}  // namespace mda::hotspot
