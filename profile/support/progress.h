// A progress line on stderr. It shows only on a terminal, and only once the work has taken half a second.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace mda {

class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Cheap enough to call once per item. A total of 0 is unknown.
  void update(std::string_view activity, uint64_t done, uint64_t total = 0);
  void clear();

 private:
  std::chrono::steady_clock::time_point next_;
  bool enabled_, shown_ = false;
};

}  // namespace mda
