// java.nio.file and FileChannel. Paths arrive as addresses of C strings.
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/jit/runtime/natives/posix.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <climits>
#include <csignal>

namespace mda::jit {
namespace {

using Path = const char*;

[[noreturn]] void throw_unix_exception() {
  throw JavaException(construct("sun/nio/fs/UnixException", "(I)", int{errno}));
}

template <class T>
T or_unix_exception(T result) {
  if constexpr (std::is_pointer_v<T>) {
    if (!result) throw_unix_exception();
  } else if (result == -1) {
    throw_unix_exception();
  }
  return result;
}

void read_attributes(int folder, Path path, int flags, Object* attributes) {
  struct stat status {};
  or_unix_exception(fstatat(folder, path, &status, flags));
  const auto set = [&]<class T>(std::string_view name, T value) { field<T>(attributes, name) = value; };
  set("st_mode", status.st_mode);
  set("st_ino", status.st_ino);
  set("st_dev", status.st_dev);
  set("st_rdev", status.st_rdev);
  set("st_nlink", static_cast<int32_t>(status.st_nlink));
  set("st_uid", status.st_uid);
  set("st_gid", status.st_gid);
  set("st_size", status.st_size);
  set("st_atime_sec", status.st_atim.tv_sec);
  set("st_atime_nsec", status.st_atim.tv_nsec);
  set("st_mtime_sec", status.st_mtim.tv_sec);
  set("st_mtime_nsec", status.st_mtim.tv_nsec);
  set("st_ctime_sec", status.st_ctim.tv_sec);
  set("st_ctime_nsec", status.st_ctim.tv_nsec);
}

std::array<timespec, 2> file_times(int64_t accessed, int64_t modified, int64_t per_second) {
  const auto split = [&](int64_t time) {
    return timespec{time / per_second, time % per_second * (1'000'000'000 / per_second)};
  };
  return {split(accessed), split(modified)};
}

void add_file_system_natives(Natives& natives) {
  static constexpr int64_t micros = 1'000'000, nanos = 1'000'000'000;
  natives.in("sun/nio/fs/UnixNativeDispatcher")
      .leaf("init",
            [] {
              enum { has_futimes = 1 << 2, has_futimens = 1 << 3, has_lutimes = 1 << 4 };
              return has_futimes | has_futimens | has_lutimes;
            })
      .add("getcwd", [] { return new_byte_array(real_path(".")); })
      .add("strerror", [](int32_t error) { return new_byte_array(std::strerror(error)); })
      .add("dup", [](int32_t fd) { return or_unix_exception(dup(fd)); })
      .add("open0",
           [](Path path, int32_t flags, int32_t mode) {
             return or_unix_exception(blocking_call([&] { return open(path, flags | O_CLOEXEC, mode); }));
           })
      .add("close0", [](int32_t fd) { or_unix_exception(close(fd)); })
      .add("read", [](int32_t fd, void* buffer,
                      uint32_t size) { return static_cast<int32_t>(or_unix_exception(read(fd, buffer, size))); })
      .add("write", [](int32_t fd, void* buffer,
                       uint32_t size) { return static_cast<int32_t>(or_unix_exception(write(fd, buffer, size))); })
      .add("link0", [](Path existing, Path path) { or_unix_exception(link(existing, path)); })
      .add("symlink0", [](Path target, Path path) { or_unix_exception(symlink(target, path)); })
      .add("unlink0", [](Path path) { or_unix_exception(unlink(path)); })
      .add("rename0", [](Path from, Path to) { or_unix_exception(std::rename(from, to)); })
      .add("mkdir0", [](Path path, mode_t mode) { or_unix_exception(mkdir(path, mode)); })
      .add("rmdir0", [](Path path) { or_unix_exception(rmdir(path)); })
      .add("readlink0",
           [](Path path) {
             char target[PATH_MAX];
             return new_byte_array(std::string_view{
                 target, static_cast<size_t>(or_unix_exception(readlink(path, target, sizeof target)))});
           })
      .add("realpath0",
           [](Path path) {
             char resolved[PATH_MAX];
             return new_byte_array(or_unix_exception(realpath(path, resolved)));
           })
      .add("stat0", [](Path path, Object* attributes) { read_attributes(AT_FDCWD, path, 0, attributes); })
      .add("lstat0",
           [](Path path, Object* attributes) { read_attributes(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, attributes); })
      .add("fstat", [](int32_t fd, Object* attributes) { read_attributes(fd, "", AT_EMPTY_PATH, attributes); })
      .leaf("stat1",
            [](Path path) {
              struct stat status {};
              return stat(path, &status) == 0 ? status.st_mode : 0;
            })
      .add("access0", [](Path path, int32_t mode) { or_unix_exception(::access(path, mode)); })
      .leaf("exists0", [](Path path) { return ::access(path, F_OK) == 0; })
      .add("chmod0", [](Path path, mode_t mode) { or_unix_exception(chmod(path, mode)); })
      .add("fchmod", [](int32_t fd, mode_t mode) { or_unix_exception(fchmod(fd, mode)); })
      .add("chown0", [](Path path, uid_t user, gid_t group) { or_unix_exception(chown(path, user, group)); })
      .add("lchown0", [](Path path, uid_t user, gid_t group) { or_unix_exception(lchown(path, user, group)); })
      .add("fchown", [](int32_t fd, uid_t user, gid_t group) { or_unix_exception(fchown(fd, user, group)); })
      .add("utimes0",
           [](Path path, int64_t accessed, int64_t modified) {
             or_unix_exception(utimensat(AT_FDCWD, path, file_times(accessed, modified, micros).data(), 0));
           })
      .add("lutimes0",
           [](Path path, int64_t accessed, int64_t modified) {
             or_unix_exception(
                 utimensat(AT_FDCWD, path, file_times(accessed, modified, micros).data(), AT_SYMLINK_NOFOLLOW));
           })
      .add("futimes",
           [](int32_t fd, int64_t accessed, int64_t modified) {
             or_unix_exception(futimens(fd, file_times(accessed, modified, micros).data()));
           })
      .add("futimens",
           [](int32_t fd, int64_t accessed, int64_t modified) {
             or_unix_exception(futimens(fd, file_times(accessed, modified, nanos).data()));
           })
      .add("flistxattr",
           [](int32_t fd, char* list, uint32_t size) {
             return static_cast<int32_t>(or_unix_exception(flistxattr(fd, list, size)));
           })
      .add("fgetxattr0",
           [](int32_t fd, Path name, void* value, uint32_t size) {
             return static_cast<int32_t>(or_unix_exception(fgetxattr(fd, name, value, size)));
           })
      .add("fsetxattr0", [](int32_t fd, Path name, void* value,
                            uint32_t size) { or_unix_exception(fsetxattr(fd, name, value, size, 0)); })
      .add("opendir0", [](Path path) { return static_cast<void*>(or_unix_exception(opendir(path))); })
      .add("closedir", [](void* folder) { or_unix_exception(closedir(static_cast<DIR*>(folder))); })
      .add("readdir",
           [](void* folder) {
             const dirent* entry = readdir(static_cast<DIR*>(folder));
             return entry ? new_byte_array(entry->d_name) : nullptr;
           })
      .add("getpwuid",
           [](uid_t user) {
             const VmLock shared_buffer;
             return new_byte_array(or_unix_exception(getpwuid(user))->pw_name);
           })
      .add("getgrgid", [](gid_t group) {
        const VmLock shared_buffer;
        return new_byte_array(or_unix_exception(getgrgid(group))->gr_name);
      });
  natives.in("sun/nio/fs/UnixCopyFile").add("transfer", [](int32_t to, int32_t from) {
    while (or_unix_exception(blocking_call([&] { return sendfile(to, from, nullptr, 1 << 30); })) > 0) continue;
  });
}

// As sun.nio.ch.IOStatus numbers them.
constexpr int64_t end_of_file = -1, call_interrupted = -3, transfer_unsupported = -4;

// Closing a channel sends this to the threads that are blocked on it.
int wake_up_signal() { return SIGRTMAX - 2; }

void catch_wake_ups() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(wake_up_signal(), &action, nullptr);
}

template <class Call>
int64_t channel_call(Call system_call) {
  const int64_t count = blocking(system_call);
  return count == -1 && errno == EINTR ? call_interrupted : or_io_exception(count);
}

template <class Call>
int64_t channel_read(Call system_call) {
  const int64_t count = channel_call(system_call);
  return count == 0 ? end_of_file : count;
}

int lock_range(Object* fd, int command, short type, int64_t start, int64_t size) {
  const struct flock range { type, SEEK_SET, start, size == INT64_MAX ? 0 : size, 0 };
  return blocking([&, number = descriptor_number(fd)] { return fcntl(number, command, &range); });
}

void add_channel_natives(Natives& natives) {
  natives.in("sun/nio/ch/IOUtil")
      .leaf("iovMax", [] { return IOV_MAX; })
      .add("fdVal", [](Object* fd) { return descriptor_number(fd); })
      .add("setfdVal", [](Object* fd, int32_t number) { descriptor_number(fd) = number; });
  natives.in("sun/nio/ch/NativeThread")
      .leaf("init", [] { catch_wake_ups(); })
      .leaf("signal", [](pthread_t thread) { pthread_kill(thread, wake_up_signal()); })
      .no_op("supportPendingSignals0")
      .if_present()
      .leaf("current", [] { return pthread_self(); });
  natives.in("sun/nio/ch/FileKey").add("init", [](Object* self, Object* fd) {
    struct stat status {};
    or_io_exception(fstat(descriptor_number(fd), &status));
    field<uint64_t>(self, "st_dev") = status.st_dev;
    field<uint64_t>(self, "st_ino") = status.st_ino;
  });
  natives.in("sun/nio/ch/FileDispatcherImpl")
      .no_op("init")
      .leaf("canTransferToFromOverlappedMap0", [] { return true; })
      .add("read0",
           [](Object* fd, void* buffer, uint32_t size) {
             return static_cast<int32_t>(
                 channel_read([&, number = descriptor_number(fd)] { return read(number, buffer, size); }));
           })
      .add("pread0",
           [](Object* fd, void* buffer, uint32_t size, int64_t at) {
             return static_cast<int32_t>(
                 channel_read([&, number = descriptor_number(fd)] { return pread(number, buffer, size, at); }));
           })
      .add("readv0",
           [](Object* fd, iovec* parts, int32_t count) {
             return channel_read([&, number = descriptor_number(fd)] { return readv(number, parts, count); });
           })
      .add("write0",
           [](Object* fd, void* buffer, uint32_t size) {
             return static_cast<int32_t>(
                 channel_call([&, number = descriptor_number(fd)] { return write(number, buffer, size); }));
           })
      .add("pwrite0",
           [](Object* fd, void* buffer, uint32_t size, int64_t at) {
             return static_cast<int32_t>(
                 channel_call([&, number = descriptor_number(fd)] { return pwrite(number, buffer, size, at); }));
           })
      .add("writev0",
           [](Object* fd, iovec* parts, int32_t count) {
             return channel_call([&, number = descriptor_number(fd)] { return writev(number, parts, count); });
           })
      .add("force0",
           [](Object* fd) {
             return or_io_exception(blocking_call([number = descriptor_number(fd)] { return fsync(number); }));
           })
      .add("seek0",
           [](Object* fd, int64_t at) {
             return or_io_exception(
                 lseek(descriptor_number(fd), std::max<int64_t>(at, 0), at < 0 ? SEEK_CUR : SEEK_SET));
           })
      .add("truncate0",
           [](Object* fd, int64_t size) { return or_io_exception(ftruncate(descriptor_number(fd), size)); })
      .add("size0", [](Object* fd) { return file_size(descriptor_number(fd)); })
      .add("lock0",
           [](Object* fd, bool wait, int64_t start, int64_t size, bool shared) {
             const int result = lock_range(fd, wait ? F_SETLKW : F_SETLK, shared ? F_RDLCK : F_WRLCK, start, size);
             constexpr int no_lock = -1, lock_interrupted = 2;
             if (result == -1 && errno == EINTR) return lock_interrupted;
             return result == -1 && (errno == EAGAIN || errno == EACCES) ? no_lock : or_io_exception(result);
           })
      .add("release0", [](Object* fd, int64_t start,
                          int64_t size) { or_io_exception(lock_range(fd, F_SETLK, F_UNLCK, start, size)); })
      .add("close0", [](Object* fd) { close_descriptor(descriptor_number(fd)); })
      .add("closeIntFD", [](int32_t fd) { close_descriptor(fd); });
  natives.in("sun/nio/ch/FileChannelImpl")
      .leaf("initIDs", [] { return int64_t{getpagesize()}; })
      .leaf("maxDirectTransferSize0", [] { return INT32_MAX; })
      .leaf("transferTo0", [] { return transfer_unsupported; })  // the caller then copies
      .add("unmap0", [](void* address, size_t size) { return or_io_exception(munmap(address, size)); })
      .add("map0", [](Object* self, int32_t mode, int64_t start, size_t size) {
        enum { read_only, read_write, copy_on_write };
        void* address = mmap(nullptr, size, mode == read_only ? PROT_READ : PROT_READ | PROT_WRITE,
                             mode == copy_on_write ? MAP_PRIVATE : MAP_SHARED,
                             descriptor_number(field<Object*>(self, "fd")), start);
        return or_io_exception(reinterpret_cast<int64_t>(address));
      });
  // Its own initializer reaches this constructor through a method handle.
  natives.in("jdk/internal/misc/ExtendedMapMode").add("<clinit>", [] {
    for (const char* name : {"READ_ONLY_SYNC", "READ_WRITE_SYNC"})
      static_field<Object*>(known<"jdk/internal/misc/ExtendedMapMode">(), name) =
          construct("java/nio/channels/FileChannel$MapMode", "(", intern(name));
  });
  natives.in("java/nio/MappedMemoryUtils").no_op("load0").add("force0", [](Object*, void* address, size_t size) {
    or_io_exception(msync(address, size, MS_SYNC));
  });
}

}  // namespace

void add_nio_natives(Natives& natives) {
  add_file_system_natives(natives);
  add_channel_natives(natives);
}

}  // namespace mda::jit
