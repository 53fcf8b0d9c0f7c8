// The figures of java.lang.management on threads. An id of 0 stands for the current one.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/thread_dump.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/jit/runtime/natives/throwables.h>
#include <mda/jit/runtime/threads/monitors.h>

namespace mda::jit {
namespace {

using Figure = int64_t (*)(const JavaThread&);

std::atomic<bool> times_cpu = true, counts_allocation = true;

// The world must be stopped.
const JavaThread* thread_with_id(int64_t id) {
  for (const JavaThread* thread : threads().all())
    if (thread->status != nullptr && field<int64_t>(thread->object, "tid") == id) return thread;
  return nullptr;
}

int64_t read_clock(clockid_t clock) {
  timespec time{};
  return clock != 0 && clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : 0;
}
int64_t cpu_time(const JavaThread& thread) { return read_clock(thread.cpu_clock); }
// Linux keeps the kind of clock in the two low bits, where 1 leaves out the kernel's time.
int64_t user_time(const JavaThread& thread) { return read_clock((thread.cpu_clock & ~3) | 1); }
int64_t allocated_by(const JavaThread& thread) { return static_cast<int64_t>(Heap::allocated_bytes(thread)); }

template <Figure figure>
void add_figure(Natives& natives, std::string_view of_one, std::string_view of_several) {
  static constexpr auto by_id = [](int64_t id) {
    if (id == 0) return figure(JavaThread::current());
    int64_t value = -1;
    threads().stop_the_world([&] {
      if (const JavaThread* thread = thread_with_id(id)) value = figure(*thread);
    });
    return value;
  };
  natives.add(of_one, by_id).add(of_several, [](Array* ids, Array* values) {
    threads().stop_the_world([&] { std::ranges::transform(ids->elements<int64_t>(), values->data<int64_t>(), by_id); });
  });
}

// Null if there is no such thread. Which frame took a monitor is not known.
Object* thread_info(int64_t id, int32_t depth, bool with_monitors) {
  constexpr size_t most_monitors = 256;
  struct {
    Object *thread = nullptr, *lock = nullptr, *owner = nullptr;
    int32_t status = 0;
    int64_t blocked = 0, waited = 0;
    std::array<Object*, most_monitors> monitors{};  // on the stack, where the collector looks
    size_t monitor_count = 0;
  } seen;
  std::vector<TraceFrame> frames;
  threads().stop_the_world([&] {
    const JavaThread* thread = thread_with_id(id);
    if (thread == nullptr) return;
    const auto [lock, owner] = awaited_by(*thread);
    seen = {
        thread->object,      lock, owner != nullptr ? owner->object : nullptr, *thread->status, thread->times_blocked,
        thread->times_waited};
    for (const uintptr_t slot : std::span{thread->monitor_base, thread->state.monitor_top})
      if (with_monitors && monitor_in(slot) != lock && seen.monitor_count < most_monitors)
        seen.monitors[seen.monitor_count++] = monitor_in(slot);
    frames = visible_frames(*thread);
  });
  if (seen.thread == nullptr) return nullptr;
  if (depth >= 0) frames.resize(std::min(frames.size(), static_cast<size_t>(depth)));
  Array* monitors = new_object_array(known<"java/lang/Object">(), std::span{seen.monitors}.first(seen.monitor_count),
                                     std::identity{});
  Array* depths = runtime().heap().new_array(known<"[I">(), monitors->length);
  std::ranges::fill(depths->elements<int32_t>(), -1);
  return construct("java/lang/management/ThreadInfo",
                   "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[",
                   seen.thread, seen.status, seen.lock, seen.owner, seen.blocked, int64_t{-1}, seen.waited, int64_t{-1},
                   trace_elements(frames), monitors, depths, nullptr);
}

Array* dump_threads(Array* asked, bool with_monitors, int32_t depth) {
  std::vector<int64_t> ids;
  if (asked != nullptr)
    ids.assign(asked->data<int64_t>(), asked->data<int64_t>() + asked->length);
  else
    for (Object* thread : living_threads()->elements<Object*>()) ids.push_back(field<int64_t>(thread, "tid"));
  return new_object_array(known<"java/lang/management/ThreadInfo">(), ids,
                          [&](int64_t id) { return thread_info(id, depth, with_monitors); });
}

// A thread that is deadlocked stays alive, and so its object in place.
Array* find_deadlocked(bool monitors_only) {
  std::vector<const JavaThread*> found;
  threads().stop_the_world([&] { found = deadlocked_threads(monitors_only); });
  std::erase_if(found, [](const JavaThread* thread) { return thread->object == nullptr; });
  return found.empty() ? nullptr : new_object_array(known<"java/lang/Thread">(), found, [](const JavaThread* thread) {
    return thread->object;
  });
}

int32_t daemon_count() {
  const auto all = living_threads()->elements<Object*>();
  return static_cast<int32_t>(
      std::count_if(all.begin(), all.end(), [](Object* thread) { return call_virtual<bool>(thread, "isDaemon"); }));
}

Threads::Census census() {
  const VmLock lock;
  return threads().census;
}

}  // namespace

void add_thread_management_natives(Natives& natives) {
  natives.in("sun/management/VMManagementImpl")
      .add("getLiveThreadCount", [] { return living_threads()->length; })
      .add("getDaemonThreadCount", [] { return daemon_count(); })
      .add("getPeakThreadCount", [] { return static_cast<int32_t>(census().peak); })
      .add("getTotalThreadCount", [] { return static_cast<int64_t>(census().started); })
      .leaf("isThreadCpuTimeEnabled", [] { return times_cpu.load(); })
      .leaf("isThreadAllocatedMemoryEnabled", [] { return counts_allocation.load(); })
      .no_op("isThreadContentionMonitoringEnabled");
  natives.in("sun/management/ThreadImpl")
      .leaf("setThreadCpuTimeEnabled0", [](bool is_on) { times_cpu = is_on; })
      .leaf("setThreadAllocatedMemoryEnabled0", [](bool is_on) { counts_allocation = is_on; })
      .add("getTotalThreadAllocatedMemory", [] { return runtime().heap().allocated_bytes(); })
      .if_present()
      .add("resetPeakThreadCount0",
           [] {
             const auto alive = static_cast<size_t>(living_threads()->length);
             const VmLock lock;
             threads().census.peak = alive;
           })
      .add("getThreads", [] { return living_threads(); })
      .add("findDeadlockedThreads0", [] { return find_deadlocked(false); })
      .add("findMonitorDeadlockedThreads0", [] { return find_deadlocked(true); })
      .add("dumpThreads0",
           [](Array* ids, bool with_monitors, bool, int32_t depth) { return dump_threads(ids, with_monitors, depth); })
      .add("getThreadInfo1", [](Array* ids, int32_t depth, Array* infos) {
        for (int32_t i = 0; i < ids->length; ++i)
          infos->data<Object*>()[i] = thread_info(ids->data<int64_t>()[i], depth, false);
      });
  add_figure<cpu_time>(natives, "getThreadTotalCpuTime0", "getThreadTotalCpuTime1");
  add_figure<user_time>(natives, "getThreadUserCpuTime0", "getThreadUserCpuTime1");
  add_figure<allocated_by>(natives, "getThreadAllocatedMemory0", "getThreadAllocatedMemory1");
}

}  // namespace mda::jit
