// Reads the limits of control groups, version 1 and 2.
#include <mda/jit/runtime/threads/machine_limits.h>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace mda::jit {
namespace {

// Empty if there is no such file.
std::string small_file(const std::string& path) {
  char text[4096];
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return {};
  const ssize_t size = read(fd, text, sizeof text);
  close(fd);
  return {text, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

// The folder of this process's group, and of each around it, since any of them may set the limit.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  const std::string groups = small_file(root + "/proc/self/cgroup");
  std::string mount = root + "/sys/fs/cgroup", path;
  for (size_t at = 0, end = 0; (end = groups.find('\n', at)) != groups.npos; at = end + 1) {
    const size_t first = groups.find(':', at) + 1, second = groups.find(':', first);
    const std::string controllers = groups.substr(first, second - first);
    const bool is_version_1 = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (controllers.empty() || is_version_1) path = groups.substr(second + 1, end - second - 1);
    if (!is_version_1) continue;
    mount += '/' + controller;
    break;
  }
  std::vector<std::string> folders{mount + '/'};
  for (; path.size() > 1; path.erase(path.rfind('/'))) folders.push_back(mount + path + '/');
  return folders;
}

}  // namespace

size_t usable_memory(const std::string& root) {
  auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::string& folder : group_folders(root, "memory"))
    for (const char* name : {"memory.max", "memory.limit_in_bytes"})
      if (size_t limit = 0; std::sscanf(small_file(folder + name).c_str(), "%zu", &limit) == 1)
        bytes = std::min(bytes, limit);
  return bytes;
}

int usable_processors(const std::string& root) {
  cpu_set_t allowed;
  long count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : group_folders(root, "cpu")) {
    const std::string share = small_file(folder + "cpu.max") + small_file(folder + "cpu.cfs_quota_us") +
                              small_file(folder + "cpu.cfs_period_us");
    if (long quota = 0, period = 0;
        std::sscanf(share.c_str(), "%ld %ld", &quota, &period) == 2 && quota > 0 && period > 0)
      count = std::min(count, (quota + period - 1) / period);
  }
  return static_cast<int>(count);
}

}  // namespace mda::jit
