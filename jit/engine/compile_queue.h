// Work for the compiler's own thread, which starts with the first of it.
#pragma once

#include <mda/jit/runtime/runtime.h>

#include <deque>

namespace mda::jit {

// It needs the VM's lock, and each job runs under it.
class CompileQueue {
 public:
  explicit CompileQueue(Runtime& runtime) : runtime_(runtime) {}

  // Returns false if no thread can be had.
  bool add(std::function<void()> job);
  size_t size() const { return jobs_.size(); }

 private:
  [[noreturn]] void work();

  Runtime& runtime_;
  JavaThread* thread_ = nullptr;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace mda::jit
