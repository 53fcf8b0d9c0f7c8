// Reads another process with process_vm_readv.
#include <fmt/core.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/support/task_status.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <fstream>

namespace mda::hotspot {
namespace {

IoError permission_denied(uint32_t pid) {
  return IoError{fmt::format(
      "permission denied reading process {}: run as the same user as the JVM, with "
      "/proc/sys/kernel/yama/ptrace_scope at 0, or with CAP_SYS_PTRACE (as root, or docker run --cap-add SYS_PTRACE)",
      pid)};
}

}  // namespace

ProcessMemory::ProcessMemory(uint32_t pid) : pid_(pid), thread_(pid) {
  const std::string folder = proc_folder(pid);
  const std::optional<TaskStatus> status = task_status(folder);
  if (!status) throw IoError(fmt::format("no process has pid {}; `mdadump ps` lists the JVMs", pid));
  start_ticks_ = status->start_ticks;
  thread_ = living_thread(folder, pid).value_or(pid);
  const MappedFiles found = find_mapped_files(proc_folder(thread_));
  mappings_ = found.mappings;
  libjvm_ = find_libjvm(mappings_);
  // The launcher starts a second thread only when libjvm.so has filled in its tables.
  if (!libjvm_.empty() && status->threads != 1) return;
  if (has_ended(pid)) throw IoError(fmt::format("process {} has exited", pid));
  if (found.error != 0) throw permission_denied(pid);
  if (found.mdarun_main() || status->name == "mdarun")
    throw IoError(
        fmt::format("process {} is an mdarun that cannot be reached: it is starting or ending, or is in a container "
                    "with its own network, where mdadump must run too",
                    pid));
  if (!libjvm_.empty() || std::ranges::any_of(mappings_, [](auto& each) { return each.path.ends_with("/libjli.so"); }))
    throw IoError(fmt::format("process {}: the JVM is still starting; try again", pid));
  throw BadInput(fmt::format("process {} ({}) is not a JVM: it has not loaded libjvm.so; `mdadump ps` lists the JVMs",
                             pid, status->name));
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
    if (constexpr std::string_view key = "btime "; line.starts_with(key))
      snapshot.process.started_ms = std::stoll(line.substr(key.size())) * 1000 + after_boot_ms;

  std::string boot;
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> boot;
  // FNV-1a, since snapshots outlive a standard library's hash.
  uint64_t identity = 0xcbf29ce484222325;
  for (const char c : fmt::format("{} {} {} {}", boot, start_ticks_, innermost_pid(pid_), libjvm_.front().start))
    identity = (identity ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  snapshot.process.identity = identity;
}

}  // namespace mda::hotspot
