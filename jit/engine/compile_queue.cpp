// The compiler's thread.
#include <mda/jit/engine/compile_queue.h>
#include <mda/layout/error.h>

#include <pthread.h>

#include <algorithm>

namespace mda::jit {

bool CompileQueue::add(std::function<void()> job, const uint64_t& urgency) {
  try {
    if (thread_ == nullptr)
      runtime_.start_thread(
          {Threads::Kind::helper, [this] { work(); }, [&](JavaThread& thread) { thread_ = &thread; }});
  } catch (const IoError&) {
    return false;
  }
  jobs_.emplace_back(std::move(job), &urgency);
  thread_->unpark();
  return true;
}

void CompileQueue::work() {
  pthread_setname_np(pthread_self(), "Compiler");
  for (const VmLock lock;;) {
    if (jobs_.empty()) {
      const JavaThread::WithoutNativeRoots none;
      JavaThread::current().park(ThreadStatus::parked);
      continue;
    }
    const auto next = std::ranges::max_element(jobs_, {}, [](const auto& each) { return *each.second; });
    const std::function<void()> job = std::move(next->first);
    jobs_.erase(next);
    job();
  }
}

}  // namespace mda::jit
