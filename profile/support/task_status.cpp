// Parses the files of proc(5).
#include <mda/profile/support/task_status.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mda {

std::optional<TaskStatus> task_status(const std::string& folder) {
  std::string line;
  std::getline(std::ifstream{folder + "/stat"}, line, '\0');
  const size_t open = line.find('('), close = line.rfind(')');  // the name may itself hold spaces and brackets
  if (open == line.npos || close == line.npos || close < open) return std::nullopt;
  TaskStatus status{line.substr(open + 1, close - open - 1)};
  std::istringstream fields{line.substr(close + 1)};
  const auto skip = [&](int count) -> std::istream& {
    for (std::string field; count > 0; --count) fields >> field;
    return fields;
  };
  if (!(fields >> status.state)) return std::nullopt;
  skip(10) >> status.user_ticks >> status.kernel_ticks;
  skip(4) >> status.threads;
  skip(1) >> status.start_ticks;
  return status;
}

std::string proc_folder(uint32_t id) { return "/proc/" + std::to_string(id); }

std::vector<uint32_t> threads_of(const std::string& process_folder) {
  std::vector<uint32_t> threads;
  std::error_code error;
  for (std::filesystem::directory_iterator task{process_folder + "/task", error}, end; task != end;
       task.increment(error))
    threads.push_back(static_cast<uint32_t>(std::stoul(task->path().filename())));
  std::ranges::sort(threads);
  return threads;
}

std::optional<uint32_t> living_thread(const std::string& process_folder, uint32_t pid) {
  const auto is_alive = [](const std::string& folder) {
    const std::optional<TaskStatus> status = task_status(folder);
    return status && !status->has_ended();
  };
  if (is_alive(process_folder)) return pid;
  for (const uint32_t thread : threads_of(process_folder))
    if (is_alive(process_folder + "/task/" + std::to_string(thread))) return thread;
  return std::nullopt;
}

bool has_ended(uint32_t pid) { return !living_thread(proc_folder(pid), pid); }

uint32_t innermost_pid(uint32_t pid) {
  std::ifstream status{proc_folder(pid) + "/status"};
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("NSpid:")) return static_cast<uint32_t>(std::stoul(line.substr(line.rfind('\t') + 1)));
  return pid;
}

}  // namespace mda
