// The one thread, and monitors that nothing can contend for.
#include <mda/jit/runtime/natives/native.h>

#include <chrono>
#include <thread>

#include <fmt/core.h>

namespace mda::jit {
namespace {

constexpr int32_t normal_priority = 5;
constexpr int32_t status_runnable = 5, status_terminated = 2;  // as JVMTI numbers them

Object* running_thread = nullptr;
bool park_permit = false;

void set_alive(Object* thread, bool alive) {
  field<int64_t>(thread, "eetop") = alive;
  field<int32_t>(thread, "threadStatus") = alive ? status_runnable : status_terminated;
}

void make_main_thread() {
  Object* system = construct("java/lang/ThreadGroup", "()");
  Object* group = construct("java/lang/ThreadGroup", "(Ljava/lang/Void;", nullptr, system, intern("main"));
  Heap& heap = runtime().heap();
  Klass& klass = initialized_class("java/lang/Thread");
  // The constructor copies from the current thread, which is this one.
  running_thread = *heap.new_root(heap.new_object(klass));
  field<int32_t>(running_thread, "priority") = normal_priority;
  call<void>(method_named(klass, "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)"), running_thread, group,
             intern("main"));
  set_alive(running_thread, true);
  call_virtual<void>(group, "add(Ljava/lang/Thread;)", running_thread);
}

bool hooks_are_running() {
  Klass* hooks = runtime().classes().peek("java/lang/ApplicationShutdownHooks");
  return hooks && hooks->is_initialized() && !static_field<Object*>(*hooks, "hooks");
}

// A shutdown hook may run to its end at once, since the thread that starts it only waits for it.
void start_thread(Object* thread) {
  if (!hooks_are_running()) runtime().unsupported("starting a thread");
  Object* starter = current_thread();
  running_thread = thread;
  set_alive(thread, true);
  try {
    call_virtual<void>(thread, "run()V");
  } catch (const JavaException& failure) {
    report_uncaught(failure.throwable);
  }
  set_alive(thread, false);
  running_thread = starter;
}

bool holds_lock(Object* object) {
  const VmState& state = runtime().state();
  const auto innermost = std::make_reverse_iterator(state.monitor_top),
             end = std::make_reverse_iterator(state.monitor_base);
  return std::find(innermost, end, object) != end;
}

void require_lock(Object* object) {
  if (!holds_lock(object)) throw_java("java/lang/IllegalMonitorStateException", "current thread is not owner");
}

template <class Duration>
void pause_for(Duration duration) {
  const Blocking blocking;
  std::this_thread::sleep_for(duration);
}

bool& interrupted() { return field<bool>(current_thread(), "interrupted"); }

void sleep_millis(int64_t millis, std::string_view interrupted_message) {
  if (millis < 0) throw_java("java/lang/IllegalArgumentException", "timeout value is negative");
  if (std::exchange(interrupted(), false)) throw_java("java/lang/InterruptedException", interrupted_message);
  pause_for(std::chrono::milliseconds{millis});
}

[[noreturn]] void refuse_endless_wait() { runtime().unsupported("waiting for another thread"); }

void park(bool absolute, int64_t time) {
  if (std::exchange(park_permit, false) || interrupted()) return;
  if (absolute)
    pause_for(std::chrono::milliseconds{time} - std::chrono::system_clock::now().time_since_epoch());
  else if (time != 0)
    pause_for(std::chrono::nanoseconds{time});
  else
    refuse_endless_wait();
}

}  // namespace

Object* current_thread() {
  if (!running_thread) [[unlikely]]
    make_main_thread();
  return running_thread;
}

void report_uncaught(Object* throwable) {
  try {
    call_virtual<void>(current_thread(), "dispatchUncaughtException(Ljava/lang/Throwable;)", throwable);
  } catch (const JavaException& failure) {
    fmt::print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"main\"\n",
               failure.throwable->klass().java_name());
  }
}

void add_thread_natives(Natives& natives) {
  natives.in("java/lang/Thread")
      .add("currentThread", [] { return current_thread(); })
      .add("start0", [](Object* self) { start_thread(self); })
      .add("sleep(J)", [](int64_t millis) { sleep_millis(millis, "sleep interrupted"); })
      .add("holdsLock", [](Object* object) { return holds_lock(non_null(object)); })
      .add("getThreads",
           [] { return new_object_array(known<"java/lang/Thread">(), std::array{current_thread()}, std::identity{}); })
      .add("dumpThreads",
           [](Array* threads) {
             return new_object_array(known<"[Ljava/lang/StackTraceElement;">(), threads->elements<Object*>(),
                                     [](Object* thread) { return call_virtual(thread, "getStackTrace()"); });
           })
      .no_op("yield")
      .no_op("setPriority0")
      .no_op("setNativeName")
      .no_op("interrupt0")
      .no_op("clearInterruptEvent");
  natives.in("java/lang/Object")
      .add("notify", [](Object* self) { require_lock(self); })
      .add("notifyAll", [](Object* self) { require_lock(self); })
      .add("wait(J)", [](Object* self, int64_t millis) {
        require_lock(self);
        if (millis == 0 && !interrupted()) refuse_endless_wait();
        sleep_millis(millis, {});
      });
  natives.in("jdk/internal/misc/Unsafe")
      .add("park", [](Object*, bool absolute, int64_t time) { park(absolute, time); })
      .leaf("unpark", [](Object*, Object* thread) { park_permit |= thread == running_thread; });
}

}  // namespace mda::jit
