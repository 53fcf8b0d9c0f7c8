// The threads that deal with what a collection found dead: one enqueues references, and one runs finalizers. Each
// starts when it first has work, as does each Cleaner's, so that a program without any stays on one thread.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/threads.h>

namespace mda::jit {
namespace {

class Service {
 public:
  // In a safepoint. `work` returns false when it has found none.
  void wake(const char* name, bool (*work)()) {
    is_busy_ = true;
    if (thread_ != nullptr) return thread_->unpark();
    thread_ = &start_service(name, [this, work] {
      for (;;) {
        while (work()) continue;
        is_busy_ = false;
        is_busy_.notify_all();
        const JavaThread::WithoutNativeRoots none;
        JavaThread::current().park(ThreadStatus::waiting);
      }
    });
  }

  // Returns whether there was any work to wait for.
  bool wait_until_idle() {
    if (!is_busy_ || thread_ == &JavaThread::current()) return false;
    blocking([&] { is_busy_.wait(true); });
    return true;
  }

  bool has_started() const { return thread_ != nullptr; }

 private:
  JavaThread* thread_ = nullptr;
  std::atomic<bool> is_busy_ = false;
};

Service reference_handler, finalizer;

// Under the VM's lock: each Cleaner whose thread is still to start.
std::vector<Object**> idle_cleaners;

void start_cleaner(Object* cleaner, Object* factory) {
  call<void>(original<"jdk/internal/ref/CleanerImpl", "start">(), field<Object*>(cleaner, "impl"), cleaner, factory);
}

void start_cleaner_when_needed(Object* cleaner, Object* factory) {
  const VmLock lock;
  // A factory of the program's own expects its call now.
  if (reference_handler.has_started() || (factory != nullptr && factory->klass().origin == Klass::Origin::user))
    return start_cleaner(cleaner, factory);
  for (Object* object : {cleaner, factory}) *idle_cleaners.emplace_back(runtime().heap().new_root()) = object;
}

void start_idle_cleaners() {
  const VmLock lock;
  const Heap::Overdraft overdraft;
  while (!idle_cleaners.empty()) {
    const auto take = [] {
      Object** root = idle_cleaners.back();
      idle_cleaners.pop_back();
      return std::exchange(*root, nullptr);
    };
    Object* factory = take();
    start_cleaner(take(), factory);
  }
}

// As under java, what the call throws is ignored.
bool call_if_any(Object* object, JavaMethod& (*method_for)(Object*)) {
  try {
    if (object != nullptr) call<void>(method_for(object), object);
  } catch (const JavaException&) {
  }
  return object != nullptr;
}

bool is_cleaner(const Object& reference) { return reference.klass().name == "jdk/internal/ref/Cleaner"; }

bool handle_reference() {
  start_idle_cleaners();
  return call_if_any(runtime().heap().take_cleared_reference(), [](Object* reference) -> JavaMethod& {
    return is_cleaner(*reference) ? method_named(reference->klass(), "clean()")
                                  : method_named(known<"java/lang/ref/Reference">(), "enqueueFromPending");
  });
}

bool run_finalizer() {
  return call_if_any(runtime().heap().take_unfinalized(),
                     [](Object* object) -> JavaMethod& { return method_named(object->klass(), "finalize()V"); });
}

Ref<Object>& referent_of(Object* reference) { return reference->at<Object*>(reference->klass().referent_offset); }

// Each holds about `bytes` outside the heap.
template <Literal class_name, size_t bytes, class... Settings>
void add_zlib_stream(Natives& natives) {
  natives.in(class_name.text)
      .wrap("init(",
            [](Settings... settings) {
              NativeMemory::allocate(bytes);
              return call<int64_t>(original<class_name, "init(">(), settings...);
            })
      .wrap("end(J", [](int64_t stream) {
        call<void>(original<class_name, "end(J">(), stream);
        NativeMemory::release(bytes);
      });
}

}  // namespace

bool needs_handling(Object& reference) {
  const Object* queue = field<Object*>(&reference, "queue");
  return is_cleaner(reference) || (queue != nullptr && queue->klass().name != "java/lang/ref/ReferenceQueue$Null");
}

void handle_dead_objects() {
  if (runtime().heap().has_cleared_references()) reference_handler.wake("Reference Handler", handle_reference);
  if (runtime().heap().has_unfinalized()) finalizer.wake("Finalizer", run_finalizer);
}

// Objects that hold native memory are small, so the heap alone would see no reason to collect them.
void NativeMemory::allocate(size_t bytes) {
  using namespace std::chrono_literals;
  constexpr size_t least_growth = size_t{16} << 20;
  constexpr int most_waits = 50;
  Heap& heap = runtime().heap();
  const size_t held = held_ += bytes;
  if (held < low_mark_ + least_growth || held < low_mark_ + heap.used_bytes() / 2) return;
  low_mark_ = held;
  heap.collect(Heap::Reach::whole);
  if (!reference_handler.wait_until_idle()) return;
  // A Cleaner has a thread of its own, which a busy program could outrun.
  for (int i = 0; i < most_waits && held_ + least_growth / 2 > held; ++i)
    JavaThread::current().sleep_until(
        ThreadStatus::runnable, [] { return false; }, std::chrono::steady_clock::now() + 1ms);
}

void NativeMemory::release(size_t bytes) {
  if (const size_t held = held_ -= bytes; held < low_mark_) low_mark_ = held;
}

void add_reference_natives(Natives& natives) {
  static constexpr auto refers_to = [](Object* self, Object* object) { return referent_of(self) == object; };
  static constexpr auto clear = [](Object* self) { referent_of(self) = nullptr; };
  natives.in("java/lang/ref/Reference")
      .no_op("<clinit>")
      .add("waitForReferenceProcessing", [] { return reference_handler.wait_until_idle(); })
      .leaf("get()", [](Object* self) -> Object* { return referent_of(self); })
      .leaf("refersTo0", refers_to)
      .leaf("clear0", clear);
  natives.in("java/lang/ref/PhantomReference").leaf("refersTo0", refers_to).leaf("clear0", clear).since(25);
  add_zlib_stream<"java/util/zip/Inflater", 44 << 10, bool>(natives);
  add_zlib_stream<"java/util/zip/Deflater", 262 << 10, int32_t, int32_t, bool>(natives);
  natives.in("jdk/internal/ref/CleanerImpl").wrap("start", [](Object*, Object* cleaner, Object* factory) {
    start_cleaner_when_needed(cleaner, factory);
  });
  natives.in("java/lang/Runtime").add("runFinalization", [] { finalizer.wait_until_idle(); }).add("gc", [] {
    const JavaThread::WithoutNativeRoots none;
    runtime().heap().collect_on_request();
  });
}

}  // namespace mda::jit
