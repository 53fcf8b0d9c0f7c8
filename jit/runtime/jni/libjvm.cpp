// The JDK's libraries import their VM from libjvm.so. Ours is made in memory: it has no code, but only the names that
// the JDK's own exports, as absolute symbols. So it needs no installing, and fits whatever a later update imports.
#include <fmt/core.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/jni/jni.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/profile/support/files.h>

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

namespace mda::jit {
namespace {

// Of the functions that are the VM's interface.
std::vector<std::string> exported_names(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  const auto read = [&]<class T>(uint64_t offset, size_t count, T) {
    std::vector<T> items(count);
    if (!file.seekg(static_cast<std::streamoff>(offset))
             .read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T))))
      throw_io_error("read", path);
    return items;
  };
  const Elf64_Ehdr header = read(0, 1, Elf64_Ehdr{})[0];
  const auto sections = read(header.e_shoff, header.e_shnum, Elf64_Shdr{});
  std::vector<std::string> names;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const auto strings = read(sections.at(section.sh_link).sh_offset, sections.at(section.sh_link).sh_size, char{});
    for (const Elf64_Sym& symbol : read(section.sh_offset, section.sh_size / sizeof(Elf64_Sym), Elf64_Sym{})) {
      const std::string_view name = &strings.at(symbol.st_name);
      if (name.starts_with("JVM_") || name.starts_with("JNI_") || name.starts_with("jio_")) names.emplace_back(name);
    }
  }
  return names;
}

uint32_t elf_name_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<uint8_t>(letter);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

std::string library_exporting(std::span<const std::string> names) {
  constexpr std::string_view version_name = "SUNWprivate_1.1";
  constexpr uint16_t version_index = 2;
  constexpr uint32_t bucket_count = 127;
  struct Headers {
    Elf64_Ehdr file;
    Elf64_Phdr load, dynamic, stack;
  };
  std::string image(sizeof(Headers), '\0'), strings(1, '\0');
  const auto add_string = [&](std::string_view text) {
    strings.append(text).push_back('\0');
    return static_cast<uint32_t>(strings.size() - text.size() - 1);
  };
  const auto add_table = [&](const auto& items) {
    const size_t start = round_up(image.size(), sizeof(uint64_t));
    image.resize(start);
    image.append(reinterpret_cast<const char*>(std::data(items)), std::size(items) * sizeof(items[0]));
    return start;
  };

  const auto count = static_cast<uint32_t>(names.size() + 1);
  std::vector<Elf64_Sym> symbols(1);
  std::vector<uint32_t> hash_table{bucket_count, count};
  hash_table.resize(2 + bucket_count + count);
  for (const std::string& name : names) {
    const auto index = static_cast<uint32_t>(symbols.size());
    hash_table[2 + bucket_count + index] = std::exchange(hash_table[2 + elf_name_hash(name) % bucket_count], index);
    symbols.push_back({add_string(name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_DEFAULT, SHN_ABS,
                       to_bits(jvm_entry_point(name)), 0});
  }
  const struct {
    Elf64_Verdef head;
    Elf64_Verdaux name;
  } version[] = {{{VER_DEF_CURRENT, 0, version_index, 1, elf_name_hash(version_name), sizeof(Elf64_Verdef), 0},
                  {add_string(version_name), 0}}};
  const Elf64_Dyn dynamic[] = {{DT_SONAME, {add_string("libjvm.so")}},
                               {DT_SYMTAB, {add_table(symbols)}},
                               {DT_SYMENT, {sizeof(Elf64_Sym)}},
                               {DT_HASH, {add_table(hash_table)}},
                               {DT_VERSYM, {add_table(std::vector<Elf64_Versym>(count, version_index))}},
                               {DT_VERDEF, {add_table(version)}},
                               {DT_VERDEFNUM, {1}},
                               {DT_STRTAB, {add_table(strings)}},
                               {DT_STRSZ, {strings.size()}},
                               {DT_NULL, {}}};
  const size_t at = add_table(dynamic);
  const Headers headers{{{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         ET_DYN,
                         EM_X86_64,
                         EV_CURRENT,
                         0,
                         offsetof(Headers, load),
                         0,
                         0,
                         sizeof(Elf64_Ehdr),
                         sizeof(Elf64_Phdr),
                         3,
                         0,
                         0,
                         0},
                        {PT_LOAD, PF_R | PF_W, 0, 0, 0, image.size(), image.size(), null_page_bytes},
                        {PT_DYNAMIC, PF_R | PF_W, at, at, at, sizeof dynamic, sizeof dynamic, sizeof(uint64_t)},
                        {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 0}};
  return image.replace(0, sizeof headers, reinterpret_cast<const char*>(&headers), sizeof headers);
}

// The file stays open, since the loader would take a later library at the same path for this one.
void load_libjvm() {
  const std::string image = library_exporting(exported_names(runtime().jdk().home() + "/lib/server/libjvm.so"));
  const int fd = memfd_create("mda-entry-points", MFD_CLOEXEC);
  if (fd < 0 || write(fd, image.data(), image.size()) != std::ssize(image)) throw_io_error("make", "libjvm.so");
  std::ignore = SharedLibrary{fmt::format("/proc/self/fd/{}", fd), RTLD_GLOBAL};
}

// Where the locale is ASCII, UTF-8 can only do better.
void tell_libjava_the_encoding() {
  auto* tell = reinterpret_cast<void (*)(JNIEnv*, const char*)>(libjava_function("InitializeEncoding"));
  const char* encoding = native_encoding() == "ANSI_X3.4-1968" ? "UTF-8" : native_encoding().c_str();
  in_native(
      nullptr, [&] { return tell(jni_environment(), encoding), 0; }, std::identity{});
}

}  // namespace

void* libjava_function(const std::string& name) {
  static std::optional<SharedLibrary> libjava;
  const VmLock lock;
  if (!libjava) {
    load_libjvm();
    libjava.emplace(runtime().jdk().home() + "/lib/libjava.so");
    (reset_jni_encoding = tell_libjava_the_encoding)();
  }
  return libjava->find(name.c_str());
}

}  // namespace mda::jit
