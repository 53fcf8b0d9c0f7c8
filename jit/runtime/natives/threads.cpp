// Natives of threads and monitors. A Thread's `eetop` is its JavaThread, while it lives.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/jit/runtime/natives/throwables.h>
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/layout/error.h>

#include <pthread.h>

#include <thread>

namespace mda::jit {
namespace {

using namespace std::chrono_literals;

constexpr int32_t normal_priority = 5;
constexpr std::string_view thread_class = "java/lang/Thread";

std::atomic_ref<uint64_t> eetop_of(Object* thread) {
  return std::atomic_ref{known_field<uint64_t, "java/lang/Thread", "eetop">(thread)};
}
JavaThread* running(Object* thread) { return from_address<JavaThread>(eetop_of(thread)); }

void attach(JavaThread& thread, Object* object) {
  thread.object = object;
  thread.interrupted = &field<bool>(object, "interrupted");
  thread.status = &field<int32_t>(object, "threadStatus");
  thread.show(ThreadStatus::runnable);
  eetop_of(object) = to_bits(&thread);
}

Object* main_group() {
  static std::atomic<Object*> group;
  return made_once(group, [] {
    Object* system = construct("java/lang/ThreadGroup", "()");
    return runtime().heap().pin(
        construct("java/lang/ThreadGroup", "(Ljava/lang/Void;", nullptr, system, intern("main")));
  });
}

// For a thread that no Java code has started.
void make_thread_object(std::string_view name, Object* group) {
  JavaThread& thread = JavaThread::current();
  Klass& klass = initialized_class(thread_class);
  // The constructor copies from the current thread, which is this one.
  Object* object = thread.object = runtime().heap().new_object(klass);
  field<int32_t>(object, "priority") = normal_priority;
  field<bool>(object, "daemon") = thread.is_daemon;
  call<void>(method_named(klass, "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)"), object, group, intern(name));
  attach(thread, object);
  call_virtual<void>(group, "add(Ljava/lang/Thread;)", object);
}

// For top and perf, which show 15 bytes.
void name_os_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.substr(0, 15).c_str()); }

void start_java_thread(Object* object) {
  try {
    runtime().start_thread(
        {.kind = field<bool>(object, "daemon") ? Threads::Kind::daemon : Threads::Kind::user,
         .body =
             [] {
               Object* self = JavaThread::current().object;
               name_os_thread(to_utf8(field<Object*>(self, "name")));
               run_entry_point(method_named(self->klass(), "run()V"), self);
               end_current_thread();
             },
         .prepare = [&](JavaThread& thread) { attach(thread, object); },
         .stack_bytes = static_cast<size_t>(std::max<int64_t>(field<int64_t>(object, "stackSize"), 0))});
  } catch (const IoError&) {
    throw JavaException(make_out_of_memory(
        "unable to create native thread: possibly out of memory or process/resource limits reached"));
  }
}

void require_lock(Object* object) {
  if (!holds_monitor(object)) throw_java("java/lang/IllegalMonitorStateException", "current thread is not owner");
}

template <class Duration>
JavaThread::Deadline after(Duration duration) {
  constexpr auto century = std::chrono::duration_cast<Duration>(24h * 36'500);
  return std::chrono::steady_clock::now() + std::min(duration, century);
}

void check_timeout(int64_t millis) {
  if (millis < 0) throw_java("java/lang/IllegalArgumentException", "timeout value is negative");
}

void check_interrupt(std::string_view message) {
  JavaThread& thread = JavaThread::current();
  if (!thread.is_interrupted()) return;
  std::atomic_ref{* thread.interrupted} = false;
  throw_java("java/lang/InterruptedException", message);
}

void sleep_millis(int64_t millis) {
  check_timeout(millis);
  JavaThread& thread = JavaThread::current();
  if (const JavaThread::WithoutNativeRoots none; millis != 0)
    thread.sleep_until(
        ThreadStatus::sleeping, [&] { return thread.is_interrupted(); }, after(std::chrono::milliseconds{millis}));
  check_interrupt("sleep interrupted");
}

void wait_millis(Object* object, int64_t millis) {
  check_timeout(millis);
  require_lock(object);
  check_interrupt({});
  // One that was notified must not swallow the notification; its interrupt stays pending.
  if (!wait_on_monitor(object, millis != 0 ? after(std::chrono::milliseconds{millis}) : std::nullopt))
    check_interrupt({});
}

void park(bool absolute, int64_t time) {
  using std::chrono::milliseconds;
  JavaThread& thread = JavaThread::current();
  if (thread.park_permit.exchange(false) || thread.is_interrupted() || time < 0 || (absolute && time == 0)) return;
  const auto now = std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  const JavaThread::Deadline deadline = absolute    ? after(milliseconds{time} - now)
                                        : time != 0 ? after(std::chrono::nanoseconds{time})
                                                    : std::nullopt;
  const JavaThread::WithoutNativeRoots none;
  thread.park(deadline ? ThreadStatus::timed_parked : ThreadStatus::parked, deadline);
}

Array* living_threads() {
  current_thread();
  for (size_t room = 16;; room *= 4) {
    Array* found = runtime().heap().new_array(known<"[Ljava/lang/Thread;">(), static_cast<int32_t>(room));
    size_t count = 0;
    threads().stop_the_world([&] {
      for (const JavaThread* thread : threads().all())
        if (thread->status != nullptr && running(thread->object) != nullptr && count++ < room)
          found->data<Object*>()[count - 1] = thread->object;
    });
    if (count <= room)
      return new_object_array(known<"java/lang/Thread">(), found->elements<Object*>().first(count),
                              [](Object* thread) { return thread; });
  }
}

Array* stack_traces(Array* asked) {
  std::vector<std::vector<TraceFrame>> traces;
  threads().stop_the_world([&] {
    for (Object* object : asked->elements<Object*>()) {
      const JavaThread* thread = from_address<JavaThread>(field<uint64_t>(object, "eetop"));
      traces.push_back(thread != nullptr ? visible_frames(*thread) : std::vector<TraceFrame>{});
    }
  });
  return new_object_array(known<"[Ljava/lang/StackTraceElement;">(), traces, trace_elements);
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
  std::string text = thread.status == nullptr
                         ? "\"main\""
                         : fmt::format("\"{}\" #{}", to_utf8(field<Object*>(thread.object, "name")),
                                       field<int64_t>(thread.object, "tid"));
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

Object* current_thread() {
  const JavaThread& thread = JavaThread::current();
  // The main thread outlives its Thread, to run the shutdown hooks.
  static bool has_had_one = false;
  if (thread.object == nullptr) [[unlikely]]
    make_thread_object(std::exchange(has_had_one, true) ? "DestroyJavaVM" : "main", main_group());
  return thread.object;
}

void report_uncaught(Object* throwable) {
  try {
    call_virtual<void>(current_thread(), "dispatchUncaughtException(Ljava/lang/Throwable;)", throwable);
  } catch (const JavaException& failure) {
    fmt::print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
               failure.throwable->klass().java_name(), to_utf8(field<Object*>(current_thread(), "name")));
  }
}

// A stale word in the frames below would keep what it happens to point at for as long as the thread lives.
[[gnu::noinline]] bool run_entry_point(JavaMethod& method, Object* argument) {
  JavaThread& thread = JavaThread::current();
  const void* bottom = std::exchange(thread.stack_bottom, __builtin_frame_address(0));
  Object* uncaught = nullptr;
  try {
    call<void>(method, argument);
  } catch (const JavaException& failure) {
    uncaught = failure.throwable;
  }
  thread.stack_bottom = bottom;
  if (uncaught != nullptr) report_uncaught(uncaught);
  return uncaught == nullptr;
}

void end_current_thread() {
  JavaThread& thread = JavaThread::current();
  if (thread.object == nullptr || !threads().is_parallel()) return;
  try {
    call<void>(method_named(known<"java/lang/Thread">(), "exit()"), thread.object);
  } catch (const JavaException&) {  // as under java, the thread ends anyway
  }
  const Synchronized lock{thread.object};
  thread.show(ThreadStatus::terminated);
  thread.status = nullptr;
  eetop_of(thread.object) = 0;
  thread.interrupted = nullptr;
  notify_monitor(std::exchange(thread.object, nullptr), true);
}

JavaThread& start_service(std::string name, std::function<void()> body) {
  JavaThread* started = nullptr;
  runtime().start_thread({.kind = Threads::Kind::daemon,
                          .body =
                              [name = std::move(name), body = std::move(body)] {
                                name_os_thread(name);
                                {
                                  const Heap::Overdraft overdraft;
                                  make_thread_object(name, field<Object*>(main_group(), "parent"));
                                }
                                body();
                              },
                          .prepare = [&](JavaThread& thread) { started = &thread; }});
  return *started;
}

std::string thread_dump() {
  std::string text = "Full thread dump mda " MDA_VERSION ":\n\n";
  threads().stop_the_world([&] {
    for (const JavaThread* thread : threads().all())
      if (const std::vector<TraceFrame> frames = visible_frames(*thread); !frames.empty() || thread->status != nullptr)
        text += describe_thread(*thread, frames);
  });
  return text;
}

void add_thread_natives(Natives& natives) {
  natives.in(thread_class)
      .add("currentThread", [] { return current_thread(); })
      .add("start0", [](Object* self) { start_java_thread(self); })
      .add("isAlive", [](Object* self) { return running(self) != nullptr; })
      .add("sleep(J)", [](int64_t millis) { sleep_millis(millis); })
      .add("holdsLock", [](Object* object) { return holds_monitor(non_null(object)); })
      .add("getThreads", [] { return living_threads(); })
      .add("dumpThreads", [](Array* asked) { return stack_traces(asked); })
      .add("yield", [] { blocking(std::this_thread::yield); })
      .leaf("onSpinWait", [] { __builtin_ia32_pause(); })
      .add("interrupt0",
           [](Object* self) {
             if (JavaThread* thread = running(self)) thread->unpark();
           })
      .no_op("setPriority0")
      .no_op("setNativeName")
      .no_op("clearInterruptEvent");
  natives.in("java/lang/Object")
      .add("notify()", [](Object* self) { require_lock(self), notify_monitor(self, false); })
      .add("notifyAll", [](Object* self) { require_lock(self), notify_monitor(self, true); })
      .add("wait(J)", [](Object* self, int64_t millis) { wait_millis(self, millis); });
  natives.in("jdk/internal/misc/Unsafe")
      .add("park", [](Object*, bool absolute, int64_t time) { park(absolute, time); })
      .add("unpark", [](Object*, Object* object) {
        if (JavaThread* thread = object != nullptr ? running(object) : nullptr) thread->unpark();
      });
}

}  // namespace mda::jit
