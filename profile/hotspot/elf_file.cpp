// Reads ELF program headers and notes with libelf, which leaves the rest of the file on disk.
#include <fmt/core.h>
#include <gelf.h>
#include <mda/layout/cells.h>
#include <mda/layout/error.h>
#include <mda/profile/hotspot/elf_file.h>

#include <algorithm>
#include <memory>

namespace mda::hotspot {
namespace {

std::vector<uint8_t> find_file_note(Elf* elf, const Segment& notes) {
  Elf_Data* data = elf_getdata_rawchunk(elf, static_cast<int64_t>(notes.offset), notes.file_size, ELF_T_NHDR);
  if (data == nullptr) return {};
  GElf_Nhdr note;
  size_t name = 0, contents = 0;
  for (size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &contents)) != 0;) {
    if (note.n_type != NT_FILE) continue;
    const auto* start = static_cast<const uint8_t*>(data->d_buf) + contents;
    return {start, start + note.n_descsz};
  }
  return {};
}

}  // namespace

ElfFile::ElfFile(const std::string& path) : file(path) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf{elf_begin(file.descriptor(), ELF_C_READ, nullptr), elf_end};
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr)
    throw BadInput(fmt::format("{} is not an ELF file, or is cut short within its header", path));
  word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  order = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;
  type = header.e_type;
  machine = header.e_machine;

  const auto require_size = [&](uint64_t needed) {
    if (needed > file.size())
      throw BadInput(fmt::format("{} is cut short: it has {} bytes of at least {}{}", path, file.size(), needed,
                                 type == ET_CORE ? " (check `ulimit -c` and free disk space)" : ""));
  };
  require_size(saturating_add(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize));

  size_t count = 0;
  if (elf_getphdrnum(elf.get(), &count) != 0) throw BadInput(fmt::format("{}: {}", path, elf_errmsg(-1)));
  uint64_t end = 0;
  for (size_t i = 0; i < count; ++i) {
    GElf_Phdr entry;
    if (gelf_getphdr(elf.get(), static_cast<int>(i), &entry) == nullptr)
      throw BadInput(fmt::format("{}: {}", path, elf_errmsg(-1)));
    segments.push_back({entry.p_type, entry.p_flags, entry.p_vaddr, entry.p_offset, entry.p_filesz});
    if (entry.p_filesz != 0) end = std::max(end, saturating_add(entry.p_offset, entry.p_filesz));
  }
  require_size(end);

  const auto notes = std::find_if(segments.begin(), segments.end(), [](const Segment& s) { return s.type == PT_NOTE; });
  if (type == ET_CORE && notes != segments.end()) mapped_files = find_file_note(elf.get(), *notes);
}

void for_each_symbol(const File& file, int type,
                     const std::function<void(std::string_view, uint64_t, uint64_t)>& visit) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf{elf_begin(file.descriptor(), ELF_C_READ_MMAP, nullptr), elf_end};
  GElf_Shdr header;
  GElf_Sym symbol;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != type || symbol.st_shndx == SHN_UNDEF) continue;
      if (const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name))
        visit(name, symbol.st_value, symbol.st_size);
    }
  }
}

std::optional<bool> starts_alike(const Memory& memory, Address library, const File& file) {
  constexpr size_t header = sizeof(Elf64_Ehdr);  // which stripping changes
  std::array<uint8_t, 4096 - header> loaded{}, stored{};
  if (!memory.read(library + header, loaded)) return std::nullopt;
  return file.read(header, stored) && loaded == stored;
}

}  // namespace mda::hotspot
