// How much of the machine this process may use, under its affinity and its control groups.
#pragma once

#include <cstddef>
#include <string>

namespace mda::jit {

// `root` is put before /proc and /sys.
size_t usable_memory(const std::string& root = {});
int usable_processors(const std::string& root = {});

}  // namespace mda::jit
