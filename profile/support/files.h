// Whole-file reads and all-or-nothing writes. Failures are IoErrors that name the path and the cause.
#pragma once

#include <mda/layout/error.h>

#include <cerrno>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mda {

// "cannot read app.mda: No such file or directory"
[[noreturn]] void throw_io_error(std::string_view verb, std::string_view what, int error = errno);

// Throws BadInput if the file is longer than `limit` bytes.
std::string read_file(const std::string& path, uint64_t limit);
// At most `size` bytes from the start.
std::string read_file_start(const std::string& path, size_t size);

// Writes beside the path, then renames on commit(), so an earlier file stays whole whatever happens before that.
// A symbolic link is followed. A device, a pipe or our own stdout is written to directly, never replaced.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_, target_, temporary_;
  int fd_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);  // through an AtomicFile
// Throws what write_file() would on opening the path, and leaves nothing behind. Call it before long work.
void check_writable(const std::string& path);
// Writes all of `bytes` to an open descriptor. `name` is for the error.
void write_all(int fd, std::string_view bytes, std::string_view name);

inline std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string folder_prefix(const std::string& path);  // up to its last slash, and with it

}  // namespace mda
