// java.io: file streams, RandomAccessFile and File.
#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/jit/runtime/natives/posix.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>

namespace mda::jit {
namespace {

template <Literal stream_class>
struct Stream {
  static int32_t& number(Object* self) { return descriptor_number(known_field<Object*, stream_class, "fd">(self)); }

  static int fd(Object* self) {
    if (number(self) == -1) throw_java("java/io/IOException", "Stream Closed");
    return number(self);
  }

  static void open(Object* self, Object* name, int flags) {
    const std::string path = to_utf8(name);
    int opened = blocking_call([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); });
    if (struct stat status{}; opened >= 0 && fstat(opened, &status) == 0 && S_ISDIR(status.st_mode)) {
      close(std::exchange(opened, -1));
      errno = EISDIR;
    }
    if (opened < 0) throw_java("java/io/FileNotFoundException", fmt::format("{} ({})", path, std::strerror(errno)));
    number(self) = opened;
    field<bool>(field<Object*>(self, "fd"), "append") = flags & O_APPEND;
  }

  static int32_t read(Object* self, std::span<uint8_t> buffer) {
    if (buffer.empty()) return 0;
    const auto count =
        or_io_exception(blocking_call([&, from = fd(self)] { return ::read(from, buffer.data(), buffer.size()); }));
    return count == 0 ? -1 : static_cast<int32_t>(count);
  }

  static void write(Object* self, Bytes bytes) {
    while (!bytes.empty()) {
      const auto count =
          or_io_exception(blocking_call([&, to = fd(self)] { return ::write(to, bytes.data(), bytes.size()); }));
      bytes = bytes.subspan(static_cast<size_t>(count));
    }
  }

  static int64_t seek(Object* self, int64_t offset, int whence) {
    return or_io_exception(lseek(fd(self), offset, whence));
  }

  static void add_reads(Natives& natives) {
    natives
        .add("readBytes", [](Object* self, Array* bytes, int32_t offset,
                             int32_t count) { return read(self, byte_range(bytes, offset, count)); })
        .add("read0", [](Object* self) {
          uint8_t byte = 0;
          return read(self, {&byte, 1}) < 0 ? -1 : byte;
        });
  }

  static void add_writes(Natives& natives, std::string_view write_one) {
    natives
        .add("writeBytes([B", [](Object* self, Array* bytes, int32_t offset,
                                 int32_t count) { write(self, byte_range(bytes, offset, count)); })
        .add(write_one, [](Object* self, uint8_t byte) {
          write(self, {&byte, 1});
        });
  }
};
using InputFile = Stream<"java/io/FileInputStream">;
using OutputFile = Stream<"java/io/FileOutputStream">;
using RandomFile = Stream<"java/io/RandomAccessFile">;

int32_t available_bytes(int fd) {
  struct stat status {};
  or_io_exception(fstat(fd, &status));
  if (S_ISREG(status.st_mode))
    return static_cast<int32_t>(std::clamp<int64_t>(status.st_size - lseek(fd, 0, SEEK_CUR), 0, INT32_MAX));
  int count = 0;
  return ioctl(fd, FIONREAD, &count) == 0 ? count : 0;
}

void add_stream_natives(Natives& natives) {
  natives.in("java/io/FileDescriptor")
      .leaf("getHandle", [] { return int64_t{-1}; })
      .leaf("getAppend", [](int32_t fd) { return (fcntl(fd, F_GETFL) & O_APPEND) != 0; })
      .add("close0", [](Object* self) { close_descriptor(std::exchange(descriptor_number(self), -1)); })
      .add("sync", [](Object* self) {
        if (blocking_call([number = descriptor_number(self)] { return fsync(number); }) != 0)
          throw_java("java/io/SyncFailedException", "sync failed");
      });
  natives.in("java/io/FileCleanable").add("cleanupClose0", [](int32_t fd) { close_descriptor(fd); });
  natives.in("java/io/FileInputStream")
      .add("open0", [](Object* self, Object* name) { InputFile::open(self, name, O_RDONLY); })
      .add("length0", [](Object* self) { return file_size(InputFile::fd(self)); })
      // readAllBytes asks this of pipes too, and goes on to read until the end if it is not below the length.
      .add("position0", [](Object* self) { return std::max<int64_t>(lseek(InputFile::fd(self), 0, SEEK_CUR), 0); })
      .add("available0", [](Object* self) { return available_bytes(InputFile::fd(self)); })
      .add("skip0", [](Object* self, int64_t count) {
        const int64_t before = InputFile::seek(self, 0, SEEK_CUR);
        return InputFile::seek(self, count, SEEK_CUR) - before;
      });
  InputFile::add_reads(natives);
  natives.in("java/io/FileOutputStream").add("open0", [](Object* self, Object* name, bool append) {
    OutputFile::open(self, name, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC));
  });
  OutputFile::add_writes(natives, "write(IZ)");
  natives.in("java/io/RandomAccessFile")
      .add("open0",
           [](Object* self, Object* name, int32_t mode) {
             enum { read_write = 2, sync = 4, data_sync = 8 };
             RandomFile::open(self, name,
                              (mode & read_write ? O_RDWR | O_CREAT : O_RDONLY) | (mode & sync ? O_SYNC : 0) |
                                  (mode & data_sync ? O_DSYNC : 0));
           })
      .add("getFilePointer", [](Object* self) { return RandomFile::seek(self, 0, SEEK_CUR); })
      .add("seek0", [](Object* self, int64_t position) { RandomFile::seek(self, position, SEEK_SET); })
      .add("length", [](Object* self) { return file_size(RandomFile::fd(self)); })
      .add("setLength", [](Object* self, int64_t length) {
        or_io_exception(ftruncate(RandomFile::fd(self), length));
        if (RandomFile::seek(self, 0, SEEK_CUR) > length) RandomFile::seek(self, length, SEEK_SET);
      });
  RandomFile::add_reads(natives);
  RandomFile::add_writes(natives, "write0");
}

std::string path_of(Object* file) { return to_utf8(field<Object*>(non_null(file), "path")); }

// All zero if there is no such file.
struct stat status_of(Object* file) {
  struct stat status {};
  stat(path_of(file).c_str(), &status);
  return status;
}

bool change_mode(Object* file, mode_t bits, bool enable) {
  const mode_t mode = status_of(file).st_mode;
  return chmod(path_of(file).c_str(), enable ? mode | bits : mode & ~bits) == 0;
}

Array* list_folder(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (!folder) return nullptr;
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder))
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  closedir(folder);
  return new_string_array(names);
}

void add_file_natives(Natives& natives) {
  natives.in("java/io/UnixFileSystem")
      .add("canonicalize0",
           [](Object*, Object* name) {
             std::error_code error;
             std::string path = std::filesystem::weakly_canonical(to_utf8(name), error);
             if (error) throw_java("java/io/IOException", error.message());
             if (path.size() > 1 && path.ends_with('/')) path.pop_back();
             return new_string(path);
           })
      .add("getBooleanAttributes0",
           [](Object*, Object* file) {
             enum { exists = 1, regular = 2, directory = 4 };
             const mode_t mode = status_of(file).st_mode;
             return (mode != 0 ? exists : 0) | (S_ISREG(mode) ? regular : 0) | (S_ISDIR(mode) ? directory : 0);
           })
      .add("checkAccess",
           [](Object*, Object* file, int32_t mode) { return ::access(path_of(file).c_str(), mode) == 0; })
      .add("getLength", [](Object*, Object* file) { return status_of(file).st_size; })
      .add("getLastModifiedTime",
           [](Object*, Object* file) {
             const timespec time = status_of(file).st_mtim;
             return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
           })
      .add("setLastModifiedTime",
           [](Object*, Object* file, int64_t millis) {
             const timespec times[] = {{0, UTIME_OMIT}, {millis / 1000, millis % 1000 * 1'000'000}};
             return utimensat(AT_FDCWD, path_of(file).c_str(), times, 0) == 0;
           })
      .add("setPermission", [](Object*, Object* file, uint32_t bit, bool enable,
                               bool owner_only) { return change_mode(file, bit * (owner_only ? 0100 : 0111), enable); })
      .add("setReadOnly", [](Object*, Object* file) { return change_mode(file, 0222, false); })
      .add("createFileExclusively",
           [](Object*, Object* name) {
             const int fd = open(to_utf8(name).c_str(), O_RDWR | O_CREAT | O_EXCL, 0666);
             return (fd >= 0 || errno != EEXIST) && close(or_io_exception(fd)) == 0;
           })
      .add("delete0", [](Object*, Object* file) { return std::remove(path_of(file).c_str()) == 0; })
      .add("list", [](Object*, Object* file) { return list_folder(path_of(file)); })
      .add("createDirectory", [](Object*, Object* file) { return mkdir(path_of(file).c_str(), 0777) == 0; })
      .add("rename0", [](Object*, Object* from,
                         Object* to) { return std::rename(path_of(from).c_str(), path_of(to).c_str()) == 0; })
      .leaf("getNameMax0", [] { return int64_t{NAME_MAX}; })
      .add("getSpace", [](Object*, Object* file, int32_t which) {
        struct statvfs space {};
        statvfs(path_of(file).c_str(), &space);
        return space.f_frsize * (which == 0 ? space.f_blocks : which == 1 ? space.f_bfree : space.f_bavail);
      });
}

}  // namespace

int64_t file_size(int fd) {
  struct stat status {};
  or_io_exception(fstat(fd, &status));
  return status.st_size;
}

// The standard streams stay open: the VM's own messages, and what it prints at exit, still need them.
void close_descriptor(int fd) {
  if (fd > STDERR_FILENO) or_io_exception(close(fd));
}

void add_io_natives(Natives& natives) {
  add_stream_natives(natives);
  add_file_natives(natives);
  natives.in("java/io/Console").no_op("encoding").no_op("istty").if_present().no_op("ttyStatus").if_present();
  natives.in("java/lang/System").no_op("console");
}

}  // namespace mda::jit
