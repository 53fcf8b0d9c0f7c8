// Natives of threads and monitors. A Thread's `eetop` is its JavaThread, while it lives.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/jit/runtime/natives/throwables.h>
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/layout/error.h>

#include <pthread.h>

#include <thread>

namespace mda::jit {
namespace {

using namespace std::chrono_literals;

constexpr int32_t normal_priority = 5, highest_priority = 10;
constexpr std::string_view thread_class = "java/lang/Thread";

int64_t main_thread_id() { return runtime().release() >= 25 ? 3 : 1; }

std::atomic_ref<uint64_t> eetop_of(Object* thread) {
  return std::atomic_ref{known_field<uint64_t, "java/lang/Thread", "eetop">(thread)};
}
JavaThread* running(Object* thread) { return from_address<JavaThread>(eetop_of(thread)); }

// What holds the group, priority, status and the like.
Object* settings_of(Object* thread) {
  return runtime().release() >= 21 ? known_field<Object*, "java/lang/Thread", "holder">(thread) : thread;
}

// As a thread's context loader, it stands for the system's, which making a Thread need not bring about.
Object* default_context_loader() { return mirror_of(known<"java/lang/ClassLoader">()); }

Object* context_loader(Object* thread) {
  Object* loader = known_field<Object*, "java/lang/Thread", "contextClassLoader">(thread);
  if (loader != default_context_loader()) return loader;
  const JavaMethod* caller = calling_method(1);
  return caller != nullptr && caller->holder == &known<"java/lang/Thread">() ? loader : system_loader();
}

void attach(JavaThread& thread, Object* object) {
  thread.object = object;
  thread.settings = settings_of(object);
  thread.interrupted = &field<bool>(object, "interrupted");
  thread.status = &field<int32_t>(settings_of(object), "threadStatus");
  thread.show(ThreadStatus::runnable);
  eetop_of(object) = to_bits(&thread);
}

Object* main_group() {
  static std::atomic<Object*> group;
  return made_once(group, [] {
    Object* system = construct("java/lang/ThreadGroup", "()");
    return runtime().heap().pin(
        runtime().release() >= 21
            ? construct("java/lang/ThreadGroup", "(Ljava/lang/ThreadGroup;Ljava/lang/String;I", system, intern("main"),
                        highest_priority, false)
            : construct("java/lang/ThreadGroup", "(Ljava/lang/Void;", nullptr, system, intern("main")));
  });
}

// For top and perf, which show 15 bytes.
void name_os_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.substr(0, 15).c_str()); }

void start_java_thread(Object* object) {
  try {
    runtime().start_thread(
        {.kind = field<bool>(settings_of(object), "daemon") ? Threads::Kind::daemon : Threads::Kind::user,
         .body =
             [] {
               Object* self = JavaThread::current().object;
               name_os_thread(to_utf8(field<Object*>(self, "name")));
               run_entry_point(method_named(self->klass(), "run()V"), {&self, 1});
               end_current_thread();
             },
         .prepare = [&](JavaThread& thread) { attach(thread, object); },
         .stack_bytes = static_cast<size_t>(std::max<int64_t>(field<int64_t>(settings_of(object), "stackSize"), 0))});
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

template <class Duration>
void sleep_for(Duration time) {
  check_timeout(time.count());
  JavaThread& thread = JavaThread::current();
  if (const JavaThread::WithoutNativeRoots none; time.count() != 0)
    thread.sleep_until(
        ThreadStatus::sleeping, [&] { return thread.is_interrupted(); }, after(time));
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

Object* stack_trace_of(Object* thread) {
  return stack_traces(new_object_array(known<"java/lang/Thread">(), std::array{thread}, std::identity{}))
      ->data<Object*>()[0];
}

}  // namespace

void make_thread_object(std::string_view name, Object* group) {
  if (group == nullptr) group = main_group();
  JavaThread& thread = JavaThread::current();
  Klass& klass = initialized_class(thread_class);
  // The constructor copies from the current thread, which is this one.
  Object* object = thread.object = runtime().heap().new_object(klass);
  const bool has_holder = runtime().release() >= 21;
  if (!has_holder) field<int32_t>(object, "priority") = normal_priority;
  call<void>(method_named(klass, "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)"), object, group, new_string(name));
  field<bool>(settings_of(object), "daemon") = thread.is_daemon;
  field<Object*>(object, "contextClassLoader") = default_context_loader();
  if (has_holder && name == "main") field<int64_t>(object, "tid") = main_thread_id();
  attach(thread, object);
  if (!has_holder) call_virtual<void>(group, "add(Ljava/lang/Thread;)", object);
}

Object* current_thread() {
  const JavaThread& thread = JavaThread::current();
  // The main thread outlives its Thread, to run the shutdown hooks.
  static bool has_had_one = false;
  if (thread.object == nullptr) [[unlikely]]
    make_thread_object(std::exchange(has_had_one, true) ? "DestroyJavaVM" : "main", nullptr);
  return thread.object;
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

void report_uncaught(Object* throwable) {
  try {
    call_virtual<void>(current_thread(), "dispatchUncaughtException(Ljava/lang/Throwable;)", throwable);
  } catch (const JavaException& failure) {
    fmt::print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
               failure.throwable->klass().java_name(), to_utf8(field<Object*>(current_thread(), "name")));
  }
}

// A stale word in the frames below would keep what it happens to point at for as long as the thread lives.
[[gnu::noinline]] bool run_entry_point(JavaMethod& method, std::span<Object* const> arguments) {
  JavaThread& thread = JavaThread::current();
  const void* bottom = std::exchange(thread.stack_bottom, __builtin_frame_address(0));
  Object* uncaught = nullptr;
  try {
    runtime().engine().invoke(method, {reinterpret_cast<const uint64_t*>(arguments.data()), arguments.size()});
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

void add_thread_natives(Natives& natives) {
  static constexpr auto sleep_nanos = [](int64_t nanos) { sleep_for(std::chrono::nanoseconds{nanos}); };
  static constexpr auto yield = [] { blocking(std::this_thread::yield); };
  static constexpr auto wait = [](Object* self, int64_t millis) { wait_millis(self, millis); };
  natives.in("java/lang/VirtualThread").no_op("registerNatives").since(21);
  natives.in(thread_class)
      .no_op("registerNatives")
      .add("currentThread", [] { return current_thread(); })
      .add("currentCarrierThread", [] { return current_thread(); })
      .since(21)
      .add("getContextClassLoader", [](Object* self) { return context_loader(self); })
      .add("getNextThreadIdOffset", [] { return runtime().low().make<int64_t>(main_thread_id() + 1); })
      .since(21)
      .add("getStackTrace0", [](Object* self) { return stack_trace_of(self); })
      .since(21)
      .leaf("scopedValueCache", [] { return JavaThread::current().scoped_value_cache; })
      .since(21)
      .leaf("setScopedValueCache", [](Object* cache) { JavaThread::current().scoped_value_cache = cache; })
      .since(21)
      .no_op("findScopedValueBindings")
      .since(21)
      .no_op("ensureMaterializedForStackWalk")
      .since(21)
      .add("start0", [](Object* self) { start_java_thread(self); })
      .add("isAlive", [](Object* self) { return running(self) != nullptr; })
      .until(17)
      .add("sleep(J)", [](int64_t millis) { sleep_for(std::chrono::milliseconds{millis}); })
      .until(17)
      .add("sleep0", sleep_nanos)
      .since(21)
      .until(21)
      .add("sleepNanos0", sleep_nanos)
      .since(25)
      .add("holdsLock", [](Object* object) { return holds_monitor(non_null(object)); })
      .add("getThreads", [] { return living_threads(); })
      .add("dumpThreads", [](Array* asked) { return stack_traces(asked); })
      .add("yield", yield)
      .until(17)
      .add("yield0", yield)
      .since(21)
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
      .add("wait(J)", wait)
      .until(17)
      .add("wait0", wait)
      .since(21);
  natives.in("jdk/internal/misc/Unsafe")
      .add("park", [](Object*, bool absolute, int64_t time) { park(absolute, time); })
      .add("unpark", [](Object*, Object* object) {
        if (JavaThread* thread = object != nullptr ? running(object) : nullptr) thread->unpark();
      });
}

}  // namespace mda::jit
