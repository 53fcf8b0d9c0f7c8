// Picks the few that matter out of the symbol table.
#include <elf.h>
#include <mda/profile/hotspot/elf_file.h>
#include <mda/profile/hotspot/private_symbols.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// Of some 60,000 symbols, only these are kept.
constexpr std::string_view wanted_prefixes[] = {"_ZN13CompileBroker", "_ZN9CodeCache",       "_ZN14Deoptimization",
                                                "_ZN6Events",         "_ZN14CompilationLog", "_ZL16_compilation_log",
                                                "_ZN12StubCodeDesc"};

}  // namespace

Symbols private_variables(const Memory& memory, Address libjvm_start) {
  const std::optional<FilePlace> place = memory.file_at(libjvm_start);
  if (!place) return {};
  Symbols symbols;
  try {
    const File file{place->path};
    if (starts_alike(memory, libjvm_start, file) != true) return {};
    for_each_symbol(file, STT_OBJECT, [&](std::string_view name, uint64_t address, uint64_t) {
      if (std::ranges::any_of(wanted_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
        symbols.emplace(name, libjvm_start + address);
    });
  } catch (const IoError&) {
    return {};
  }
  return symbols;
}

}  // namespace mda::hotspot
