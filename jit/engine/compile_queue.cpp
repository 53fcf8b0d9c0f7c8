// The compiler's thread.
#include <mda/jit/engine/compile_queue.h>
#include <mda/layout/error.h>

#include <pthread.h>

namespace mda::jit {

bool CompileQueue::add(std::function<void()> job) {
  try {
    if (thread_ == nullptr)
      runtime_.start_thread(
          {Threads::Kind::helper, [this] { work(); }, [&](JavaThread& thread) { thread_ = &thread; }});
  } catch (const IoError&) {
    return false;
  }
  jobs_.push_back(std::move(job));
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
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    job();
  }
}

}  // namespace mda::jit
