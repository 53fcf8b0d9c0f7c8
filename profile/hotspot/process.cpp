// Reads another process with process_vm_readv, and finds JVMs through /proc.
#include <dirent.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/sampling/task_status.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mda::hotspot {
namespace {

IoError permission_denied(uint32_t pid) {
  return IoError{fmt::format(
      "permission denied reading process {}: run as the same user as the JVM, with "
      "/proc/sys/kernel/yama/ptrace_scope at 0, or with CAP_SYS_PTRACE (as root, or docker run --cap-add SYS_PTRACE)",
      pid)};
}

std::string first_line_of(const std::string& path) {
  std::string line;
  std::getline(std::ifstream{path}, line);
  return line;
}

// A process lives on after its first thread has exited, but its memory can then be reached only through another.
std::optional<uint32_t> living_thread(const std::string& process_folder, uint32_t pid) {
  const auto is_alive = [](const std::string& folder) {
    const std::optional<TaskStatus> status = task_status(folder);
    return status && !status->has_ended();
  };
  if (is_alive(process_folder)) return pid;
  std::error_code error;
  for (std::filesystem::directory_iterator task{process_folder + "/task", error}, end; task != end;
       task.increment(error))
    if (is_alive(task->path())) return static_cast<uint32_t>(std::stoul(task->path().filename()));
  return std::nullopt;
}

struct MappedFiles {
  int error = 0;
  std::vector<Mapping> mappings;
};

MappedFiles find_mapped_files(const std::string& thread_folder) {
  MappedFiles found;
  std::ifstream maps{thread_folder + "/maps"};
  if (!maps) found.error = errno;
  for (std::string line; std::getline(maps, line);) {
    const size_t path = line.find('/');
    if (path == std::string::npos) continue;
    Mapping& mapping = found.mappings.emplace_back();
    char dash = 0;
    std::string permissions;
    std::istringstream{line} >> std::hex >> mapping.start >> dash >> mapping.end >> permissions >> mapping.offset;
    mapping.path = line.substr(path);
  }
  return found;
}

std::string proc_folder(uint32_t id) { return fmt::format("/proc/{}", id); }

bool is_mdarun(const std::string& process_folder) { return first_line_of(process_folder + "/comm") == "mdarun"; }

std::optional<std::string> find_main_argument(const std::string& process_folder) {
  constexpr std::string_view options_with_value[] = {"-cp",
                                                     "-classpath",
                                                     "--class-path",
                                                     "-p",
                                                     "--module-path",
                                                     "--upgrade-module-path",
                                                     "--add-modules",
                                                     "--add-exports",
                                                     "--add-opens",
                                                     "--add-reads",
                                                     "--patch-module",
                                                     "--limit-modules",
                                                     "--enable-native-access",
                                                     "--source"};
  std::ifstream arguments{process_folder + "/cmdline"};
  std::string argument;
  if (!std::getline(arguments, argument, '\0')) return std::nullopt;
  if (argument != "java" && !argument.ends_with("/java")) return argument;  // another launcher, such as javac
  while (std::getline(arguments, argument, '\0')) {
    if (argument.starts_with("--module=")) return argument.substr(argument.find('=') + 1);
    if (!argument.starts_with('-') && !argument.starts_with('@')) return argument;
    if (std::count(std::begin(options_with_value), std::end(options_with_value), argument) != 0)
      std::getline(arguments, argument, '\0');
  }
  return std::nullopt;
}

}  // namespace

ProcessMemory::ProcessMemory(uint32_t pid) : pid_(pid), thread_(pid) {
  const std::string folder = proc_folder(pid);
  const std::optional<TaskStatus> status = task_status(folder);
  if (!status) throw IoError(fmt::format("no process has pid {}; `mdadump ps` lists the JVMs", pid));
  start_ticks_ = status->start_ticks;
  thread_ = living_thread(folder, pid).value_or(pid);
  MappedFiles found = find_mapped_files(proc_folder(thread_));
  mappings_ = std::move(found.mappings);
  libjvm_ = find_libjvm(mappings_);
  // The launcher starts a second thread only when libjvm.so has filled in its tables. A JVM that watch_exits() holds
  // at its end is back to one thread, in a tracing stop.
  if (!libjvm_.empty() && (status->threads != 1 || status->state == 't')) return;
  if (has_ended(pid)) throw IoError(fmt::format("process {} has exited", pid));
  if (found.error != 0) throw permission_denied(pid);
  if (is_mdarun(folder))
    throw IoError(
        fmt::format("process {} is an mdarun that cannot be reached: it is starting or ending, or is in a container "
                    "with its own network, where mdadump must run too",
                    pid));
  if (!libjvm_.empty() || std::ranges::any_of(mappings_, [](auto& each) { return each.path.ends_with("/libjli.so"); }))
    throw IoError(fmt::format("process {}: the JVM is still starting; try again", pid));
  throw BadInput(fmt::format("process {} ({}) is not a JVM: it has not loaded libjvm.so; `mdadump ps` lists the JVMs",
                             pid, first_line_of(folder + "/comm")));
}

size_t ProcessMemory::read_parts(std::span<const iovec> parts, std::span<uint8_t> out) const {
  const iovec local{out.data(), out.size()};
  for (;;) {
    const uint32_t thread = thread_;
    const ssize_t size = process_vm_readv(static_cast<pid_t>(thread), &local, 1, parts.data(), parts.size(), 0);
    if (size >= 0 || errno == EFAULT) return static_cast<size_t>(std::max<ssize_t>(size, 0));
    if (errno == EPERM) throw permission_denied(pid_);
    if (errno != ESRCH) throw IoError(fmt::format("cannot read process {}: {}", pid_, std::strerror(errno)));
    if ((thread_ = living_thread(proc_folder(pid_), pid_).value_or(thread)) == thread)
      throw IoError(fmt::format("process {} exited while it was being read", pid_));
  }
}

bool ProcessMemory::read(Address address, std::span<uint8_t> out) const {
  const iovec part{reinterpret_cast<void*>(static_cast<uintptr_t>(address)), out.size()};
  return read_parts({&part, 1}, out) == out.size();
}

void ProcessMemory::read_each(std::span<const Address> addresses, size_t size, std::span<uint8_t> out) const {
  std::vector<iovec> parts;
  parts.reserve(addresses.size());
  for (const Address address : addresses)
    parts.push_back({reinterpret_cast<void*>(static_cast<uintptr_t>(address)), size});
  for (size_t next = 0; next < parts.size();) {
    const size_t count = std::min<size_t>(parts.size() - next, IOV_MAX);
    const size_t whole =
        read_parts(std::span{parts}.subspan(next, count), out.subspan(next * size, count * size)) / size;
    next += whole;
    if (whole < count) std::ranges::fill(out.subspan(next++ * size, size), 0);  // the kernel stops at a missing one
  }
}

std::optional<FilePlace> ProcessMemory::file_at(Address address) const {
  const auto at = std::ranges::partition_point(mappings_, [&](const Mapping& each) { return each.end <= address; });
  if (at == mappings_.end() || address < at->start || at->path.ends_with(" (deleted)")) return std::nullopt;
  return FilePlace{proc_folder(thread_) + "/root" + at->path, at->offset + (address - at->start)};
}

void ProcessMemory::describe(Snapshot& snapshot) const {
  const int64_t after_boot_ms = static_cast<int64_t>(start_ticks_) * 1000 / sysconf(_SC_CLK_TCK);
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  snapshot.uptime_ms = int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000 - after_boot_ms;
  snapshot.taken_ms = unix_time_ms();
  snapshot.process.pid = pid_;
  std::ifstream system{"/proc/stat"};
  for (std::string line; std::getline(system, line);)
    if (constexpr std::string_view boot = "btime "; line.starts_with(boot))
      snapshot.process.started_ms = std::stoll(line.substr(boot.size())) * 1000 + after_boot_ms;

  // FNV-1a, since snapshots outlive a standard library's hash.
  uint64_t identity = 0xcbf29ce484222325;
  for (const char c : fmt::format("{} {} {} {}", first_line_of("/proc/sys/kernel/random/boot_id"), start_ticks_,
                                  innermost_pid(pid_), libjvm_.front().start))
    identity = (identity ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  snapshot.process.identity = identity;
}

uint32_t innermost_pid(uint32_t pid) {
  std::ifstream status{proc_folder(pid) + "/status"};
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("NSpid:")) return static_cast<uint32_t>(std::stoul(line.substr(line.rfind('\t') + 1)));
  return pid;
}

bool has_ended(uint32_t pid) { return !living_thread(proc_folder(pid), pid); }

std::optional<uint32_t> newest_jvm_under(uint32_t pid) {
  if (!find_libjvm(find_mapped_files(proc_folder(pid)).mappings).empty()) return pid;
  std::optional<uint32_t> newest;
  std::ifstream children{fmt::format("/proc/{0}/task/{0}/children", pid)};
  for (uint32_t child = 0; children >> child;)
    if (const std::optional<uint32_t> found = newest_jvm_under(child)) newest = found;
  return newest;
}

std::vector<RunningJvm> list_jvms(const std::string& proc) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing{opendir(proc.c_str()), closedir};
  if (!listing) throw IoError(fmt::format("cannot list {}: {}", proc, std::strerror(errno)));
  std::vector<RunningJvm> jvms;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    const std::string folder = fmt::format("{}/{}", proc, name);
    uint32_t pid = 0;
    struct stat status {};
    if (std::from_chars(name.begin(), name.end(), pid).ec != std::errc{} || ::stat(folder.c_str(), &status) != 0)
      continue;
    const uint32_t thread = living_thread(folder, pid).value_or(pid);
    const std::string thread_folder = thread == pid ? folder : fmt::format("{}/task/{}", folder, thread);
    const MappedFiles found = find_mapped_files(thread_folder);
    if (const Library libjvm = find_libjvm(found.mappings); !libjvm.empty())
      jvms.push_back({pid, status.st_uid, libjvm.front().path, find_main_argument(thread_folder)});
    else if (!found.mappings.empty() && is_mdarun(folder))
      jvms.push_back({pid, status.st_uid, found.mappings.front().path, find_main_argument(thread_folder)});
    else if (found.error == EACCES && first_line_of(folder + "/comm") == "java")
      jvms.push_back({pid, status.st_uid, std::nullopt, find_main_argument(folder)});
  }
  std::sort(jvms.begin(), jvms.end(), [](const RunningJvm& a, const RunningJvm& b) { return a.pid < b.pid; });
  return jvms;
}

}  // namespace mda::hotspot
