// An open file that is read at given offsets.
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/layout/error.h>
#include <mda/profile/hotspot/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace mda::hotspot {

File::File(const std::string& path) : path_(path) {
  // A core names the files to open, and opening a device or a pipe could block or have effects.
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) throw IoError(fmt::format("{} is not a regular file", path));
  if (exists) descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw IoError(fmt::format("cannot open {}: {}", path, std::strerror(errno)));
  size_ = static_cast<uint64_t>(status.st_size);
}

File::~File() { ::close(descriptor_); }

bool File::read(uint64_t offset, std::span<uint8_t> out) const {
  return ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset)) == std::ssize(out);
}

}  // namespace mda::hotspot
