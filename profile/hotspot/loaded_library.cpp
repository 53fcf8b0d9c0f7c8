// Finds a loaded library's dynamic symbols as the dynamic linker does: through PT_DYNAMIC, with no section headers.
#include <elf.h>
#include <mda/profile/hotspot/loaded_library.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace mda::hotspot {
namespace {

constexpr uint64_t max_dynamic_entries = 1024, max_dynamic_symbols = 1u << 20;

struct ElfOffsets {
  size_t e_machine, e_phoff, e_phnum, phdr_size, p_vaddr, sym_size, st_value;
};

template <typename Ehdr, typename Phdr, typename Sym>
constexpr ElfOffsets elf_offsets = {offsetof(Ehdr, e_machine), offsetof(Ehdr, e_phoff),
                                    offsetof(Ehdr, e_phnum),   sizeof(Phdr),
                                    offsetof(Phdr, p_vaddr),   sizeof(Sym),
                                    offsetof(Sym, st_value)};

struct DynamicTables {
  Address symbols = 0, strings = 0, hash = 0, gnu_hash = 0;
};

Address find_dynamic_section(Reader& reader, const Library& library, const ElfOffsets& elf) {
  const Address base = library.front().start;
  // The program headers usually follow the ELF header, but patchelf, which conda and Nix apply, moves them to the end.
  const uint64_t offset = reader.word(base + elf.e_phoff);
  const auto part = std::find_if(library.begin(), library.end(),
                                 [&](const Mapping& m) { return offset - m.offset < m.end - m.start; });
  if (part == library.end()) throw Fault("program headers in the library", base);
  Address header = part->start + (offset - part->offset);
  for (uint32_t left = reader.u16(base + elf.e_phnum); left != 0; --left, header += elf.phdr_size)
    if (reader.u32(header) == PT_DYNAMIC) return base + reader.word(header + elf.p_vaddr);
  throw Fault("dynamic section in the library", base);
}

DynamicTables read_dynamic_tables(Reader& reader, Address base, Address entry) {
  DynamicTables tables;
  for (uint64_t i = 0; i < max_dynamic_entries && reader.word(entry) != DT_NULL; ++i) {
    const uint64_t value = reader.word(entry + reader.word_size());
    const Address address = value < base ? base + value : value;  // glibc relocates these in place; musl does not
    switch (reader.word(entry)) {
      case DT_SYMTAB: tables.symbols = address; break;
      case DT_STRTAB: tables.strings = address; break;
      case DT_HASH: tables.hash = address; break;
      case DT_GNU_HASH: tables.gnu_hash = address; break;
      default: break;
    }
    entry += 2 * reader.word_size();
  }
  return tables;
}

// The table does not state its length: the last symbol is the one that ends the last bucket's chain.
uint64_t count_gnu_hashed_symbols(Reader& reader, Address table) {
  const uint64_t bucket_count = std::min<uint64_t>(reader.u32(table), max_dynamic_symbols);
  const uint64_t first_hashed = reader.u32(table + 4);
  const Address buckets = table + 16 + uint64_t{reader.u32(table + 8)} * reader.word_size();
  const Address chains = buckets + 4 * bucket_count;
  uint64_t last = 0;
  for (uint64_t i = 0; i < bucket_count; ++i) last = std::max<uint64_t>(last, reader.u32(buckets + 4 * i));
  if (last < first_hashed) return first_hashed;
  while (last < max_dynamic_symbols && (reader.u32(chains + 4 * (last - first_hashed)) & 1) == 0) ++last;
  return last + 1;
}

}  // namespace

bool is_libjvm(std::string_view path) { return path.substr(path.rfind('/') + 1).starts_with("libjvm.so"); }

Library find_libjvm(const std::vector<Mapping>& mappings) {
  Library library;
  for (const Mapping& mapping : mappings)
    if (library.empty() ? mapping.offset == 0 && is_libjvm(mapping.path) : mapping.path == library.front().path)
      library.push_back(mapping);
  return library;
}

Reader reader_for_library(const Memory& memory, Address base) {
  uint8_t ident[EI_NIDENT];
  if (!memory.read(base, ident) || std::memcmp(ident, ELFMAG, SELFMAG) != 0) throw Fault("ELF header", base);
  return {memory, ident[EI_CLASS] == ELFCLASS64 ? uint8_t{8} : uint8_t{4},
          ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little};
}

Symbols exported_symbols(Reader& reader, const Library& library, std::string_view prefix) {
  const Address base = library.front().start;
  const ElfOffsets& elf = reader.word_size() == 8 ? elf_offsets<Elf64_Ehdr, Elf64_Phdr, Elf64_Sym>
                                                  : elf_offsets<Elf32_Ehdr, Elf32_Phdr, Elf32_Sym>;
  const DynamicTables tables = read_dynamic_tables(reader, base, find_dynamic_section(reader, library, elf));
  const uint64_t hash_entry = reader.u16(base + elf.e_machine) == EM_S390 ? reader.word_size() : 4;
  const uint64_t count = tables.gnu_hash != 0 ? count_gnu_hashed_symbols(reader, tables.gnu_hash)
                                              : reader.sized(tables.hash + hash_entry, hash_entry);
  if (count > max_dynamic_symbols) throw Fault("symbol table", tables.symbols);

  Symbols symbols;
  for (uint64_t i = 0; i < count; ++i) {
    const Address symbol = tables.symbols + i * elf.sym_size;
    const Address name = tables.strings + reader.u32(symbol);
    if (reader.c_string(name, prefix.size()) == prefix)
      symbols.emplace(reader.c_string(name), base + reader.word(symbol + elf.st_value));
  }
  return symbols;
}

}  // namespace mda::hotspot
