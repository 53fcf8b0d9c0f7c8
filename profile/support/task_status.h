// What /proc tells of one process or thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda {

struct TaskStatus {
  std::string name;  // at most 15 bytes of it
  char state = 0;    // R if it runs or could, Z or X if it has ended
  uint64_t user_ticks = 0, kernel_ticks = 0, threads = 0, start_ticks = 0;

  bool has_ended() const { return state == 'Z' || state == 'X'; }
};

// `folder` is as /proc/12 or /proc/12/task/13. Empty if there is no such task.
std::optional<TaskStatus> task_status(const std::string& folder);
std::string proc_folder(uint32_t id);
std::vector<uint32_t> threads_of(const std::string& process_folder);  // by rising id
// A process lives on after its first thread has exited, but its memory can then be reached only through another.
std::optional<uint32_t> living_thread(const std::string& process_folder, uint32_t pid);
bool has_ended(uint32_t pid);          // even if it waits to be reaped
uint32_t innermost_pid(uint32_t pid);  // the id that it has in its own container

}  // namespace mda
