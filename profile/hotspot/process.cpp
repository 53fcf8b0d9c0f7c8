// Reads another process with process_vm_readv, and finds JVMs through /proc.
#include <dirent.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/hotspot/process.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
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

// Numbered as in proc(5). The command, field 2, may itself hold spaces and brackets.
std::string stat_field(uint32_t pid, int number) {
  const std::string line = first_line_of(fmt::format("/proc/{}/stat", pid));
  std::istringstream fields{line.substr(line.rfind(')') + 1)};
  std::string field;
  for (int i = 3; i <= number; ++i)
    if (!(fields >> field)) return {};
  return field;
}

struct JvmLibraries {
  int error = 0;
  Library libjvm;
  bool has_launcher = false;
};

JvmLibraries find_jvm_libraries(const std::string& process_folder) {
  JvmLibraries found;
  std::ifstream maps{process_folder + "/maps"};
  if (!maps) found.error = errno;
  std::vector<Mapping> mappings;
  for (std::string line; std::getline(maps, line);) {
    const size_t path = line.find('/');
    if (path == std::string::npos) continue;
    found.has_launcher |= line.ends_with("/libjli.so");
    if (!is_libjvm(line)) continue;
    Mapping& mapping = mappings.emplace_back();
    char dash = 0;
    std::string permissions;
    std::istringstream{line} >> std::hex >> mapping.start >> dash >> mapping.end >> permissions >> mapping.offset;
    mapping.path = line.substr(path);
  }
  found.libjvm = find_libjvm(mappings);
  return found;
}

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

bool ProcessMemory::read(Address address, std::span<uint8_t> out) const {
  const iovec local{out.data(), out.size()};
  const iovec remote{reinterpret_cast<void*>(static_cast<uintptr_t>(address)), out.size()};
  const ssize_t size = process_vm_readv(static_cast<pid_t>(pid_), &local, 1, &remote, 1, 0);
  if (size >= 0 || errno == EFAULT) return size == std::ssize(out);
  if (errno == ESRCH) throw IoError(fmt::format("process {} exited while it was being read", pid_));
  if (errno == EPERM) throw permission_denied(pid_);
  throw IoError(fmt::format("cannot read process {}: {}", pid_, std::strerror(errno)));
}

Library ProcessMemory::libjvm() const {
  const std::string folder = fmt::format("/proc/{}", pid_);
  const JvmLibraries found = find_jvm_libraries(folder);
  if (!found.libjvm.empty()) return found.libjvm;
  const std::string state = stat_field(pid_, 3);
  if (state.empty()) throw IoError(fmt::format("no process has pid {}; `mdadump ps` lists the JVMs", pid_));
  if (state == "Z") throw IoError(fmt::format("process {} has exited", pid_));
  if (found.error != 0) throw permission_denied(pid_);
  if (found.has_launcher) throw IoError(fmt::format("process {}: the JVM is still starting; try again", pid_));
  throw BadInput(fmt::format("process {} ({}) is not a JVM: it has not loaded libjvm.so; `mdadump ps` lists the JVMs",
                             pid_, first_line_of(folder + "/comm")));
}

std::optional<int64_t> ProcessMemory::started_ms() const {
  const std::string ticks = stat_field(pid_, 22);
  std::ifstream system{"/proc/stat"};
  for (std::string line; !ticks.empty() && std::getline(system, line);)
    if (constexpr std::string_view boot = "btime "; line.starts_with(boot))
      return std::stoll(line.substr(boot.size())) * 1000 + std::stoll(ticks) * 1000 / sysconf(_SC_CLK_TCK);
  return std::nullopt;
}

bool is_jvm(uint32_t pid) { return !find_jvm_libraries(fmt::format("/proc/{}", pid)).libjvm.empty(); }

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
    const JvmLibraries found = find_jvm_libraries(folder);
    if (!found.libjvm.empty())
      jvms.push_back({pid, status.st_uid, found.libjvm.front().path, find_main_argument(folder)});
    else if (found.error == EACCES && first_line_of(folder + "/comm") == "java")
      jvms.push_back({pid, status.st_uid, std::nullopt, find_main_argument(folder)});
  }
  std::sort(jvms.begin(), jvms.end(), [](const RunningJvm& a, const RunningJvm& b) { return a.pid < b.pid; });
  return jvms;
}

}  // namespace mda::hotspot
