// Reads jars through libzip and libdeflate.
#include <mda/jit/classfile/jar.h>
#include <mda/jit/classfile/shared_library.h>

#include <fmt/core.h>
#include <libdeflate.h>
#include <zip.h>

#include <fstream>
#include <memory>
#include <span>

namespace mda::jit {
namespace {

struct Libzip {
  const SharedLibrary library{MDA_LIBZIP};
  MDA_IMPORT(library, zip_open);
  MDA_IMPORT(library, zip_open_from_source);
  MDA_IMPORT(library, zip_source_file_create);
  MDA_IMPORT(library, zip_source_free);
  MDA_IMPORT(library, zip_discard);
  MDA_IMPORT(library, zip_stat);
  MDA_IMPORT(library, zip_fopen_index);
  MDA_IMPORT(library, zip_fread);
  MDA_IMPORT(library, zip_fclose);
  MDA_IMPORT(library, zip_strerror);
  MDA_IMPORT(library, zip_file_strerror);
  MDA_IMPORT(library, zip_error_init_with_code);
  MDA_IMPORT(library, zip_error_strerror);
  MDA_IMPORT(library, zip_error_fini);
};
constexpr auto libzip = imported<Libzip>;

struct Libdeflate {
  const SharedLibrary library{MDA_LIBDEFLATE};
  MDA_IMPORT(library, libdeflate_alloc_decompressor);
  MDA_IMPORT(library, libdeflate_free_decompressor);
  MDA_IMPORT(library, libdeflate_deflate_decompress);
};

bool inflate_whole(std::span<const uint8_t> deflated, std::span<uint8_t> bytes) {
  static const Libdeflate lib;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state{
      lib.libdeflate_alloc_decompressor(), lib.libdeflate_free_decompressor};
  if (!state) throw std::bad_alloc();
  return lib.libdeflate_deflate_decompress(state.get(), deflated.data(), deflated.size(), bytes.data(), bytes.size(),
                                           nullptr) == LIBDEFLATE_SUCCESS;
}

std::filesystem::file_time_type time_written(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::last_write_time(path, ignored);
}

// A jar that runs as a command has a script in front, which its offsets do not count.
zip* open_behind_script(const std::string& path) {
  constexpr size_t longest_script = 1 << 20;
  constexpr std::string_view first_entry = "PK\3\4";
  std::string head(longest_script, '\0');
  std::ifstream{path, std::ios::binary}.read(head.data(), std::ssize(head));
  const size_t start = head.find(first_entry);
  zip_source_t* source =
      start != head.npos ? libzip().zip_source_file_create(path.c_str(), start, 0, nullptr) : nullptr;
  zip* archive = source != nullptr ? libzip().zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
  if (archive == nullptr) libzip().zip_source_free(source);
  return archive;
}

}  // namespace

std::vector<uint8_t> buffer_for(uint64_t size, std::string_view name) {
  if (size > max_class_file_size)
    throw BadInput(fmt::format("{} has {} bytes, past the limit of {}", name, size, max_class_file_size));
  return std::vector<uint8_t>(size);
}

Jar::Jar(std::string path) : path_(std::move(path)), written_(time_written(path_)) {
  int code = 0;
  archive_ = libzip().zip_open(path_.c_str(), ZIP_RDONLY, &code);
  if (archive_ != nullptr || (archive_ = open_behind_script(path_)) != nullptr) return;
  zip_error_t error;
  libzip().zip_error_init_with_code(&error, code);
  const std::string cause = libzip().zip_error_strerror(&error);
  libzip().zip_error_fini(&error);
  throw BadInput(fmt::format("cannot open {}: {}", path_, cause));
}

Jar::~Jar() { libzip().zip_discard(archive_); }

bool Jar::is_current() const { return time_written(path_) == written_; }

FileBytes Jar::read(const std::string& name, bool in_any_case) {
  const Libzip& lib = libzip();
  zip_stat_t status;
  if (lib.zip_stat(archive_, name.c_str(), in_any_case ? ZIP_FL_NOCASE : 0, &status) != 0) return std::nullopt;
  const auto refuse = [&](std::string_view cause) {
    throw BadInput(fmt::format("cannot read {} from {}: {}", name, path_, cause));
  };
  // libdeflate takes a third of the time of libzip's zlib.
  const bool is_deflated = status.comp_method == ZIP_CM_DEFLATE;
  auto stored = buffer_for(is_deflated ? status.comp_size : status.size, name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file{
      lib.zip_fopen_index(archive_, status.index, is_deflated ? ZIP_FL_COMPRESSED : 0), lib.zip_fclose};
  if (!file || lib.zip_fread(file.get(), stored.data(), stored.size()) != std::ssize(stored))
    refuse(file ? lib.zip_file_strerror(file.get()) : lib.zip_strerror(archive_));
  if (!is_deflated) return stored;
  auto bytes = buffer_for(status.size, name);
  if (!inflate_whole(stored, bytes)) refuse("its compressed data is damaged");
  return bytes;
}

}  // namespace mda::jit
