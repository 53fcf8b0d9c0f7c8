// What a run starts from, and how it ends.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace mda::jit {

struct RuntimeOptions {
  std::string java_home;   // empty: JAVA_HOME, then javac or java on PATH
  std::string class_path;  // as java takes it; empty: CLASSPATH, then "."
  std::string jar;         // as -jar: replaces class_path, and names the main class
  std::vector<std::pair<std::string, std::string>> properties;
  size_t least_heap_bytes = 0;
  size_t max_heap_bytes = 0;  // 0: a quarter of the memory of the machine, or of the container
  size_t stack_bytes = 0;     // 0: the default
  bool assertions = false;
  uint32_t collect_every = 0;  // for tests: collect after this many allocations
};

struct Exit {
  int status = 0;
  std::string error;  // one line to show the user, if the VM and not the program ended the run
};

}  // namespace mda::jit
