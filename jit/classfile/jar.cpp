// Reads jars: minizip finds the entries, and libdeflate inflates them in a third of zlib's time.
#include <mda/jit/classfile/jar.h>
#include <mda/jit/classfile/shared_library.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <minizip/unzip.h>
#include <strings.h>
#include <tsl/robin_map.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <span>

namespace mda::jit {
namespace {

struct Minizip {
  const SharedLibrary library{MDA_MINIZIP};
  MDA_IMPORT(library, unzOpen2_64);
  MDA_IMPORT(library, unzClose);
  MDA_IMPORT(library, unzGoToFirstFile);
  MDA_IMPORT(library, unzGoToNextFile);
  MDA_IMPORT(library, unzGetCurrentFileInfo64);
  MDA_IMPORT(library, unzGetFilePos64);
  MDA_IMPORT(library, unzGoToFilePos64);
  MDA_IMPORT(library, unzOpenCurrentFile2);
  MDA_IMPORT(library, unzGetCurrentFileZStreamPos64);
};

struct Libdeflate {
  const SharedLibrary library{MDA_LIBDEFLATE};
  MDA_IMPORT(library, libdeflate_alloc_decompressor);
  MDA_IMPORT(library, libdeflate_free_decompressor);
  MDA_IMPORT(library, libdeflate_deflate_decompress);
};

bool inflate_whole(std::span<const uint8_t> deflated, std::span<uint8_t> bytes) {
  const Libdeflate& lib = imported<Libdeflate>();
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state{
      lib.libdeflate_alloc_decompressor(), lib.libdeflate_free_decompressor};
  if (!state) throw std::bad_alloc();
  return lib.libdeflate_deflate_decompress(state.get(), deflated.data(), deflated.size(), bytes.data(), bytes.size(),
                                           nullptr) == LIBDEFLATE_SUCCESS;
}

// minizip reads a byte at a time and seeks for each entry, which through stdio takes most of its time.
struct BufferedFile {
  static BufferedFile& of(void* stream) { return *static_cast<BufferedFile*>(stream); }
  ~BufferedFile() { close(descriptor); }

  size_t read(void* out, size_t size) {
    if (size == 1 && position - start < held) return *static_cast<char*>(out) = window[position++ - start], 1;
    if (size > window.size()) {
      size = fill(out, size);
    } else {
      if (position < start || position + size > start + held)
        start = position, held = fill(window.data(), window.size());
      size = std::min(size, start + held - position);
      std::copy_n(window.data() + (position - start), size, static_cast<char*>(out));
    }
    position += size;
    return size;
  }
  size_t fill(void* out, size_t size) const {
    return static_cast<size_t>(std::max<ssize_t>(pread(descriptor, out, size, static_cast<off_t>(position)), 0));
  }
  long seek(uint64_t offset, int origin) {
    const off_t end = origin == ZLIB_FILEFUNC_SEEK_END ? lseek(descriptor, 0, SEEK_END) : 0;
    position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR ? position : static_cast<uint64_t>(end));
    return end < 0 ? -1 : 0;
  }

  zlib_filefunc64_def functions() {
    return {
        .zopen64_file = [](void* file, const void*, int) { return file; },
        .zread_file = [](void*, void* file, void* out, uLong size) { return of(file).read(out, size); },
        .zwrite_file = nullptr,
        .ztell64_file = [](void*, void* file) -> ZPOS64_T { return of(file).position; },
        .zseek64_file = [](void*, void* file, ZPOS64_T offset, int origin) { return of(file).seek(offset, origin); },
        .zclose_file = [](void*, void*) { return 0; },
        .zerror_file = [](void*, void*) { return 1; },  // asked only after a short read
        .opaque = this};
  }

  int descriptor = -1;
  uint64_t position = 0, start = 0, held = 0;
  std::array<char, 4096> window;
};

}  // namespace

struct Jar::Archive {
  const Minizip& lib = imported<Minizip>();
  BufferedFile file;
  std::unique_ptr<void, decltype(&unzClose)> zip{nullptr, lib.unzClose};
  std::pmr::monotonic_buffer_resource names;
  tsl::robin_map<std::string_view, unz64_file_pos, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, unz64_file_pos>>, true>
      entries;
};

std::vector<uint8_t> buffer_for(uint64_t size, std::string_view name) {
  if (size > max_class_file_size)
    throw BadInput(fmt::format("{} has {} bytes, past the limit of {}", name, size, max_class_file_size));
  return std::vector<uint8_t>(size);
}

Jar::Jar(std::string path) : path_(std::move(path)), archive_(std::make_unique<Archive>()) {
  const auto refuse = [&](std::string_view cause) { throw BadInput(fmt::format("cannot open {}: {}", path_, cause)); };
  auto& [lib, file, zip, names, entries] = *archive_;
  if ((file.descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC)) < 0) refuse(std::strerror(errno));
  zlib_filefunc64_def functions = file.functions();
  zip.reset(lib.unzOpen2_64(path_.c_str(), &functions));
  if (!zip) refuse("it is not a zip archive, or is cut short");

  std::array<char, UINT16_MAX> name;
  for (int status = lib.unzGoToFirstFile(zip.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = lib.unzGoToNextFile(zip.get())) {
    unz_file_info64 info;
    unz64_file_pos place;
    if (status != UNZ_OK || lib.unzGetFilePos64(zip.get(), &place) != UNZ_OK ||
        lib.unzGetCurrentFileInfo64(zip.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK)
      refuse("its list of entries is damaged");
    auto* kept = static_cast<char*>(names.allocate(info.size_filename + 1, 1));
    *std::copy_n(name.data(), info.size_filename, kept) = '\0';
    entries[{kept, info.size_filename}] = place;  // of two with one name, java takes the last
  }
}

Jar::~Jar() = default;

FileBytes Jar::read(const std::string& name, bool in_any_case) {
  auto& [lib, file, zip, names, entries] = *archive_;
  auto entry = entries.find(name);
  if (in_any_case && entry == entries.end())
    entry = std::find_if(entries.begin(), entries.end(),
                         [&](auto& each) { return strcasecmp(each.first.data(), name.c_str()) == 0; });
  if (entry == entries.end()) return std::nullopt;

  const auto refuse = [&](std::string_view cause) {
    throw BadInput(fmt::format("cannot read {} from {}: {}", name, path_, cause));
  };
  constexpr int raw = 1;
  constexpr uLong encrypted = 1;
  unz_file_info64 info;
  if (lib.unzGoToFilePos64(zip.get(), &entry->second) != UNZ_OK ||
      lib.unzGetCurrentFileInfo64(zip.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK)
    refuse("the file has changed");
  if ((info.flag & encrypted) != 0 || (info.compression_method != 0 && info.compression_method != Z_DEFLATED))
    refuse("it is encrypted, or compressed in a way that java does not know");
  if (lib.unzOpenCurrentFile2(zip.get(), nullptr, nullptr, raw) != UNZ_OK) refuse("its header is damaged");
  auto stored = buffer_for(info.compressed_size, name);
  file.position = lib.unzGetCurrentFileZStreamPos64(zip.get());
  if (file.read(stored.data(), stored.size()) != stored.size()) refuse("it is cut short");
  if (info.compression_method == 0) return stored;
  auto bytes = buffer_for(info.uncompressed_size, name);
  if (!inflate_whole(stored, bytes)) refuse("its compressed data is damaged");
  return bytes;
}

}  // namespace mda::jit
