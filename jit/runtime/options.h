// What a run starts from, and how it ends.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace mda::jit {

struct RuntimeOptions {
  std::string java_home;   // empty: the oldest installed JDK that can run `main_class`, the jar's or the module's
  std::string class_path;  // as java takes it; empty: CLASSPATH, then "."
  std::string jar;         // as -jar: replaces class_path, and names the main class
  std::string main_class;  // only to choose the JDK by
  // With those through which java hands its module options to the class library, such as jdk.module.path.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> vm_arguments;  // as java.lang.management reports them
  size_t least_heap_bytes = 0;
  size_t max_heap_bytes = 0;  // 0: a quarter of the memory of the machine, or of the container
  double max_heap_share = 0;  // in place of that quarter
  size_t stack_bytes = 0;     // 0: the default
  int processors = 0;         // 0: all that the process may use
  bool assertions = false, system_assertions = false;
  // As -ea:NAME and -da:NAME: a class, or a package with "..." behind it. A later one overrides an earlier.
  std::vector<std::pair<std::string, bool>> assertions_by_name;
  bool exits_out_of_memory = false;  // with status 3, in place of the heap's OutOfMemoryError
  bool preview_features = false;
  bool shows_version = false;  // as -showversion, or with no main class as -version
  uint32_t collect_every = 0;  // for tests: collect after this many allocations
};

struct Exit {
  int status = 0;
  std::string error;  // one line to show the user, if the VM and not the program ended the run
};

}  // namespace mda::jit
