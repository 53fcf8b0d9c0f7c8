// Reads .symtab with libelf.
#include <gelf.h>
#include <mda/profile/hotspot/elf_file.h>
#include <mda/profile/hotspot/private_symbols.h>

#include <algorithm>
#include <memory>

namespace mda::hotspot {
namespace {

// Of some 60,000 symbols, only these are kept.
constexpr std::string_view wanted_prefixes[] = {"_ZN13CompileBroker", "_ZN9CodeCache",       "_ZN14Deoptimization",
                                                "_ZN6Events",         "_ZN14CompilationLog", "_ZL16_compilation_log"};

void add_variables(Elf* elf, Elf_Scn* section, size_t names, Address base, Symbols& symbols) {
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* text = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT ? elf_strptr(elf, names, symbol.st_name) : nullptr;
    const std::string_view name = text == nullptr ? "" : text;
    if (std::ranges::any_of(wanted_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
      symbols.emplace(name, base + symbol.st_value);
  }
}

}  // namespace

Symbols private_variables(const Memory& memory, Address libjvm_start) {
  const std::optional<FilePlace> place = memory.file_at(libjvm_start);
  if (!place) return {};
  Symbols symbols;
  try {
    const File file{place->path};
    if (starts_alike(memory, libjvm_start, file) != true) return {};
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf{elf_begin(file.descriptor(), ELF_C_READ_MMAP, nullptr), elf_end};
    GElf_Shdr header;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;)
      if (gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_SYMTAB)
        add_variables(elf.get(), section, header.sh_link, libjvm_start, symbols);
  } catch (const IoError&) {
    return {};
  }
  return symbols;
}

}  // namespace mda::hotspot
