// What /proc tells of one process or thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

struct TaskStatus {
  std::string name;  // at most 15 bytes of it
  char state = 0;    // R if it runs or could, Z or X if it has ended
  uint64_t user_ticks = 0, kernel_ticks = 0, threads = 0, start_ticks = 0;

  bool has_ended() const { return state == 'Z' || state == 'X'; }
};

// `folder` is as /proc/12 or /proc/12/task/13. Empty if there is no such task.
std::optional<TaskStatus> task_status(const std::string& folder);
std::vector<uint32_t> threads_of(uint32_t pid);  // by rising id

}  // namespace mda::hotspot
