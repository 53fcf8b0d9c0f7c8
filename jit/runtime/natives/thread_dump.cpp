// Reads who holds what from the threads' stacks of monitors.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/thread_dump.h>
#include <mda/jit/runtime/natives/throwables.h>
#include <mda/jit/runtime/threads/monitors.h>

namespace mda::jit {
namespace {

// The last one on its stack, if it does not hold that now.
Object* awaited_monitor(const JavaThread& thread) {
  using enum ThreadStatus;
  const ThreadStatus status = thread.shown_status;
  const bool waits = status == blocked || status == waiting || status == timed_waiting;
  return waits && thread.state.monitor_top != thread.monitor_base ? monitor_in(thread.state.monitor_top[-1]) : nullptr;
}

bool owns(const JavaThread& thread, const Object* lock) {
  return awaited_monitor(thread) != lock && std::any_of(thread.monitor_base, thread.state.monitor_top,
                                                        [&](uintptr_t slot) { return monitor_in(slot) == lock; });
}

std::string quoted_name(const JavaThread& thread) {
  return fmt::format("\"{}\"", thread.status != nullptr ? to_utf8(field<Object*>(thread.object, "name")) : "main");
}

std::string_view name_of(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::sleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::waiting: return "WAITING (on object monitor)";
    case ThreadStatus::timed_waiting: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::parked: return "WAITING (parking)";
    case ThreadStatus::timed_parked: return "TIMED_WAITING (parking)";
    case ThreadStatus::blocked: return "BLOCKED (on object monitor)";
    default: return "RUNNABLE";
  }
}

std::string describe_thread(const JavaThread& thread, std::span<const TraceFrame> frames) {
  const auto status = thread.shown_status.load();
  std::string text = quoted_name(thread);
  if (thread.status != nullptr) text += fmt::format(" #{}", field<int64_t>(thread.object, "tid"));
  text += fmt::format("{}\n   java.lang.Thread.State: {}\n", thread.is_daemon ? " daemon" : "", name_of(status));
  for (const TraceFrame frame : frames) text += fmt::format("\tat {}\n", to_text(frame));
  for (const uintptr_t* slot = thread.state.monitor_top; slot-- != thread.monitor_base;) {
    const Object* object = monitor_in(*slot);
    const bool is_last = slot + 1 == thread.state.monitor_top;
    const bool waits = status == ThreadStatus::waiting || status == ThreadStatus::timed_waiting;
    text += fmt::format("\t- {} <{:#018x}> (a {})\n",
                        is_last && status == ThreadStatus::blocked ? "waiting to lock"
                        : is_last && waits                         ? "waiting on"
                                                                   : "locked",
                        to_bits(object), object->klass().java_name());
  }
  return text + '\n';
}

}  // namespace

Awaited awaited_by(const JavaThread& thread) {
  const auto first = [](auto holds) -> const JavaThread* {
    const auto found = std::find_if(threads().all().begin(), threads().all().end(), holds);
    return found != threads().all().end() ? *found : nullptr;
  };
  if (Object* lock = awaited_monitor(thread))
    return {lock, first([&](const JavaThread* other) { return owns(*other, lock); })};
  const bool is_parked =
      thread.shown_status == ThreadStatus::parked || thread.shown_status == ThreadStatus::timed_parked;
  if (!is_parked || thread.object == nullptr) return {};
  Object* blocker = field<Object*>(thread.object, "parkBlocker");
  if (!is_instance(blocker, "java/util/concurrent/locks/AbstractOwnableSynchronizer")) return {blocker};
  const Object* owner = field<Object*>(blocker, "exclusiveOwnerThread");
  return {blocker, first([&](const JavaThread* other) { return owner != nullptr && other->object == owner; })};
}

std::vector<const JavaThread*> deadlocked_threads(bool monitors_only) {
  std::unordered_map<const JavaThread*, const JavaThread*> waits_for;
  for (const JavaThread* thread : threads().all())
    if (thread->shown_status == ThreadStatus::blocked || (!monitors_only && awaited_monitor(*thread) == nullptr))
      if (const JavaThread* owner = awaited_by(*thread).owner) waits_for[thread] = owner;
  std::vector<const JavaThread*> found;
  for (const JavaThread* thread : threads().all()) {
    auto step = waits_for.find(thread);
    for (size_t left = waits_for.size(); step != waits_for.end() && step->second != thread && left > 0; --left)
      step = waits_for.find(step->second);
    if (step != waits_for.end() && step->second == thread) found.push_back(thread);
  }
  return found;
}

std::string thread_dump() {
  std::string text = "Full thread dump mda " MDA_VERSION ":\n\n";
  threads().stop_the_world([&] {
    for (const JavaThread* thread : threads().all())
      if (const std::vector<TraceFrame> frames = visible_frames(*thread); !frames.empty() || thread->status != nullptr)
        text += describe_thread(*thread, frames);
    const auto deadlocked = deadlocked_threads(false);
    if (!deadlocked.empty()) text += "Found a Java-level deadlock:\n";
    for (const JavaThread* thread : deadlocked) {
      const auto [lock, owner] = awaited_by(*thread);
      text += fmt::format("{}:\n  waiting to lock <{:#018x}> (a {}),\n  which is held by {}\n", quoted_name(*thread),
                          to_bits(lock), lock->klass().java_name(), quoted_name(*owner));
    }
  });
  return text;
}

}  // namespace mda::jit
