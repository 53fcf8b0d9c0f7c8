// Parses the stat file of proc(5).
#include <mda/profile/hotspot/sampling/task_status.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mda::hotspot {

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

std::vector<uint32_t> threads_of(uint32_t pid) {
  std::vector<uint32_t> threads;
  std::error_code error;
  for (std::filesystem::directory_iterator task{"/proc/" + std::to_string(pid) + "/task", error}, end; task != end;
       task.increment(error))
    threads.push_back(static_cast<uint32_t>(std::stoul(task->path().filename())));
  std::ranges::sort(threads);
  return threads;
}

}  // namespace mda::hotspot
