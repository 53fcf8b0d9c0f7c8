// Runs a stage of the start-up, wherever the program happens to be.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/throwables.h>

namespace mda::jit {

bool Stage::reach() {
  if (is_reached_) return true;
  const VmLock lock;
  const JavaThread& thread = JavaThread::current();
  if (worker_ == &thread) return is_reached_;
  if (worker_ != nullptr) {
    const VmLock::Released unlocked;
    blocking([&] { is_reached_.wait(false); });
    return true;
  }
  worker_ = &thread;
  const StackAllowance stack;
  const Heap::Overdraft heap;
  try {
    work_();
  } catch (const JavaException& failure) {
    runtime().exit(1, fmt::format("cannot set up {}: {}", name_, summary_of(failure.throwable)));
  }
  is_reached_ = true;
  is_reached_.notify_all();
  return true;
}

}  // namespace mda::jit
