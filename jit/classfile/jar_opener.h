// Opens jars on another thread before a search gets to them, since libzip takes microseconds for each of their entries.
#pragma once

#include <mda/jit/classfile/jar.h>

#include <atomic>
#include <deque>
#include <future>
#include <memory>

namespace mda::jit {

// For one thread at a time.
class JarOpener {
 public:
  ~JarOpener() { is_wanted_ = false; }

  // Starts on these, in their order, unless it is still at others.
  void expect(std::vector<std::string> paths);
  // As Jar's constructor.
  std::unique_ptr<Jar> open(const std::string& path);

 private:
  struct Expected {
    explicit Expected(std::string jar_path) : path(std::move(jar_path)) {}
    std::string path;
    std::atomic<bool> is_claimed = false;
    std::promise<std::unique_ptr<Jar>> jar;
    std::future<std::unique_ptr<Jar>> opened = jar.get_future();
  };

  std::deque<Expected> expected_;
  std::atomic<bool> is_wanted_ = true;
  std::future<void> work_;  // last, so that it ends before the others go
};

}  // namespace mda::jit
