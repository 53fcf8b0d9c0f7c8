// Reads the maps, command lines and children of processes in /proc.
#include <dirent.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/live_run/connection.h>
#include <mda/profile/support/task_status.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mda::hotspot {
namespace {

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

std::string program_of(const std::string& process_folder) {
  std::error_code error;
  return std::filesystem::read_symlink(process_folder + "/exe", error);
}

}  // namespace

std::optional<std::string> MappedFiles::mdarun_main() const {
  for (const Mapping& each : mappings)
    if (std::optional<std::string> main = live_run::announced_in(each.path)) return main;
  return std::nullopt;
}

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

std::optional<uint32_t> newest_jvm_under(uint32_t pid) {
  if (!find_libjvm(find_mapped_files(proc_folder(pid)).mappings).empty()) return pid;
  std::optional<uint32_t> newest;
  for (const uint32_t thread : threads_of(proc_folder(pid))) {
    std::ifstream children{fmt::format("/proc/{}/task/{}/children", pid, thread)};
    for (uint32_t child = 0; children >> child;)
      if (const std::optional<uint32_t> found = newest_jvm_under(child)) newest = found;
  }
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
    else if (std::optional<std::string> main = found.mdarun_main())
      jvms.push_back({pid, status.st_uid, program_of(thread_folder), std::move(main)});
    else if (found.error == EACCES && task_status(folder).value_or(TaskStatus{}).name == "java")
      jvms.push_back({pid, status.st_uid, std::nullopt, find_main_argument(folder)});
  }
  std::sort(jvms.begin(), jvms.end(), [](const RunningJvm& a, const RunningJvm& b) { return a.pid < b.pid; });
  return jvms;
}

}  // namespace mda::hotspot
