// File reads and writes on POSIX calls, which report the cause of each failure.
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/profile/support/files.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <memory>
#include <utility>

namespace mda {
namespace {

class InputFile {
 public:
  explicit InputFile(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file_) throw_io_error("read", path);
  }
  uint64_t size() const {  // 0 for a pipe or device
    struct stat status {};
    return ::fstat(fileno(file_.get()), &status) == 0 ? static_cast<uint64_t>(status.st_size) : 0;
  }
  // Appends up to `wanted` bytes; false if the file ended first.
  bool read(std::string& into, size_t wanted) {
    const size_t start = into.size();
    into.resize(start + wanted);
    const size_t got = std::fread(into.data() + start, 1, wanted, file_.get());
    if (std::ferror(file_.get())) throw_io_error("read", path_);
    into.resize(start + got);
    return got == wanted;
  }

 private:
  const std::string& path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

bool is_standard_output(const struct stat& file) {
  struct stat output {};
  return ::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

// Unlike realpath(), this also follows a link whose target does not exist yet.
std::string follow_links(std::string path) {
  for (int depth = 0; depth < 40; ++depth) {
    char target[PATH_MAX];
    const ssize_t size = ::readlink(path.c_str(), target, sizeof target);
    if (size <= 0) return path;
    path = (target[0] == '/' ? "" : folder_prefix(path)) + std::string{target, static_cast<size_t>(size)};
  }
  throw_io_error("write", path, ELOOP);
}

}  // namespace

std::string folder_prefix(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

void throw_io_error(std::string_view verb, std::string_view what, int error) {
  throw IoError(fmt::format("cannot {} {}: {}", verb, what, std::strerror(error)));
}

std::string read_file(const std::string& path, uint64_t limit) {
  InputFile file{path};
  std::string bytes;
  bool too_long = file.size() > limit;
  for (size_t wanted = file.size() + 1; !too_long; wanted = std::max<size_t>(bytes.size() / 2, 1 << 16)) {
    const bool more = file.read(bytes, wanted);
    too_long = bytes.size() > limit;
    if (!more) break;
  }
  if (too_long) throw BadInput(fmt::format("{}: the file is larger than the limit of {} bytes", path, limit));
  return bytes;
}

std::string read_file_start(const std::string& path, size_t size) {
  std::string bytes;
  InputFile{path}.read(bytes, size);
  return bytes;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_io_error("write", name);
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("the path to write is empty");
  struct stat existing {};
  const bool exists = ::stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) throw_io_error("write", path_);
  // As with /dev/stdout when the shell has sent it to a file, which may be one that is being appended to.
  if (exists && is_standard_output(existing)) {
    fd_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd_ < 0) throw_io_error("write", path_);
    return;
  }
  if (exists && !S_ISREG(existing.st_mode)) {
    fd_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (fd_ < 0) throw_io_error("write", path_);
    return;
  }
  // A rename would pass over the protection of a read-only file.
  if (exists && ::access(path_.c_str(), W_OK) != 0) throw_io_error("write", path_);

  target_ = follow_links(path_);
  for (int attempt = 0; fd_ < 0; ++attempt) {
    temporary_ = fmt::format("{}.mda-{}-{}.tmp", folder_prefix(target_), ::getpid(), attempt);
    fd_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (fd_ < 0 && errno != EEXIST) throw_io_error("write", path_);
  }
  if (exists) ::fchmod(fd_, existing.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (fd_ >= 0) ::close(fd_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) { write_all(fd_, bytes, path_); }

void AtomicFile::commit() {
  if (::close(std::exchange(fd_, -1)) != 0) throw_io_error("write", path_);
  if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) throw_io_error("write", path_);
  temporary_.clear();
}

void write_file(const std::string& path, std::string_view bytes) {
  AtomicFile file{path};
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  // Opening and closing a named pipe would give its reader an early end of file.
  if (struct stat status{}; ::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
    if (::access(path.c_str(), W_OK) != 0) throw_io_error("write", path);
    return;
  }
  const AtomicFile probe{path};
}

}  // namespace mda
