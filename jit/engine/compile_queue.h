// Work for the compiler's own thread, which starts with the first of it.
#pragma once

#include <mda/jit/runtime/runtime.h>

#include <deque>

namespace mda::jit {

// It needs the VM's lock, and each job runs under it.
class CompileQueue {
 public:
  explicit CompileQueue(Runtime& runtime) : runtime_(runtime) {}

  // The most urgent job runs next, and `urgency` may change while it waits. Returns false if no thread can be had.
  bool add(std::function<void()> job, const uint64_t& urgency);
  size_t size() const { return jobs_.size(); }

 private:
  [[noreturn]] void work();

  Runtime& runtime_;
  JavaThread* thread_ = nullptr;
  std::deque<std::pair<std::function<void()>, const uint64_t*>> jobs_;
};

}  // namespace mda::jit
