// Reads jars through libzip.
#include <mda/jit/classfile/jar.h>
#include <mda/jit/classfile/shared_library.h>

#include <fmt/core.h>
#include <zip.h>

#include <fstream>
#include <memory>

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

Jar::Jar(std::string path) : path_(std::move(path)) {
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

FileBytes Jar::read(const std::string& name, bool in_any_case) {
  const Libzip& lib = libzip();
  zip_stat_t status;
  if (lib.zip_stat(archive_, name.c_str(), in_any_case ? ZIP_FL_NOCASE : 0, &status) != 0) return std::nullopt;
  auto bytes = buffer_for(status.size, name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file{lib.zip_fopen_index(archive_, status.index, 0),
                                                                lib.zip_fclose};
  if (!file || lib.zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
    throw BadInput(fmt::format("cannot read {} from {}: {}", name, path_,
                               file ? lib.zip_file_strerror(file.get()) : lib.zip_strerror(archive_)));
  return bytes;
}

}  // namespace mda::jit
