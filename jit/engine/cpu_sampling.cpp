// Unwinds a thread in a signal handler, and names the frames afterwards.
#include <mda/jit/engine/cpu_sampling.h>
#include <mda/jit/profiling/method_names.h>

#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

#include <thread>

namespace mda::jit {
namespace {

constexpr size_t deepest_sample = 2048, most_sampled_frames = size_t{1} << 24;
constexpr uint8_t ret_opcode = 0xc3;

struct RawFrame {
  uint32_t method;  // its address; 0 for other work
  uint32_t compile_id;
  uint16_t bci;
  uint8_t level;
  Work work;
  bool is_inlined, is_outermost;
};

// Holds the samples back to back, each innermost frame first. Nothing in it allocates or locks.
class Recorder {
 public:
  explicit Recorder(const Machine& machine) : machine_(machine) {}

  void record(const ucontext_t& context) {
    Stack stack;
    const JavaThread* thread = JavaThread::current_or_null();
    const JavaThread::Task task = thread != nullptr ? thread->task.load() : JavaThread::Task::none;
    if (task != JavaThread::Task::none)
      stack.add(task == JavaThread::Task::compiling ? Work::compiler : Work::collector);
    else if (thread == nullptr || thread->runs == nullptr)
      stack.add(Work::vm);
    else if (!unwind(*thread, context, stack))
      stack.add(Work::unknown);
    stack.frames[stack.size - 1].is_outermost = true;
    size_t at = used_;
    while (at + stack.size <= most_sampled_frames && !used_.compare_exchange_weak(at, at + stack.size)) {
    }
    if (at + stack.size <= most_sampled_frames) std::copy_n(stack.frames, stack.size, frames_.get() + at);
  }

  std::span<const RawFrame> frames() const { return {frames_.get(), used_}; }

 private:
  struct Stack {
    void add(Work work) { frames[size++] = {0, 0, 0, 0, work, false, false}; }
    bool add(const InstalledCode& code, x64::CodePosition innermost) {
      return code.for_each_scope(innermost, [&](x64::CodePosition at) {
        frames[size++] = {low_address(&code.method_at(at)),
                          code.id,
                          at.bci,
                          static_cast<uint8_t>(level_of(code.kind)),
                          Work::java,
                          at.scope != 0,
                          false};
        return size < deepest_sample;
      });
    }
    RawFrame frames[deepest_sample + 3];
    size_t size = 0;
  };

  // Returns whether it found every frame.
  bool unwind(const JavaThread& thread, const ucontext_t& context, Stack& stack) const {
    const auto pc = static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
    auto* const top = reinterpret_cast<uint64_t*>(context.uc_mcontext.gregs[REG_RSP]);
    uint64_t* slot = top;
    if (const InstalledCode* code = machine_.table.code_at(pc)) {
      const auto* next = reinterpret_cast<const uint8_t*>(pc);
      if (!stack.add(*code, code->position_at(pc))) return false;
      if (next != code->start && *next != ret_opcode) slot += code->frame_words;
    } else if (machine_.cache.contains(pc) && machine_.table.frame_at(top)) {
      stack.add(Work::dispatch);
    } else {
      slot = static_cast<uint64_t*>(thread.state.last_java_sp);
      const bool is_trap = slot >= top && slot < thread.stack_bottom && machine_.table.frame_at(slot) &&
                           machine_.table.frame_at(slot).code->root().native == nullptr;
      stack.add(is_trap || machine_.cache.contains(pc) ? Work::vm : Work::native);
    }
    for (const JavaRun* run = thread.runs; run != nullptr; run = run->outer) {
      // A frame may be half built, or half replaced by others.
      for (;;) {
        if (slot < top || slot >= run->native_frames) return false;
        const InstalledCode* code = machine_.table.code_at(*slot - 1);
        if (code == nullptr) break;
        const Frame frame = machine_.table.frame_at(slot);  // a leaf call has no site
        if (!stack.add(*code, frame ? frame.site->at : code->position_at(*slot - 1))) return false;
        slot += 1 + code->frame_words;
      }
      if (*slot != reinterpret_cast<uint64_t>(machine_.stubs.enter_returned)) return false;
      slot = static_cast<uint64_t*>(run->last_java_sp);
    }
    return true;
  }

  const Machine& machine_;
  std::unique_ptr<RawFrame[]> frames_ = std::make_unique_for_overwrite<RawFrame[]>(most_sampled_frames);
  std::atomic<size_t> used_ = 0;
};

std::atomic<Recorder*> active_recorder;
std::atomic<uint32_t> handlers_running;

void on_timer(int, siginfo_t*, void* context) {
  ++handlers_running;
  if (Recorder* recorder = active_recorder) recorder->record(*static_cast<ucontext_t*>(context));
  --handlers_running;
}

void set_timer(uint32_t period_us) {
  const timeval period{period_us / 1'000'000, period_us % 1'000'000};
  const itimerval timer{period, period};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

// User time, then the kernel's.
std::pair<uint64_t, uint64_t> process_times_ns() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto nanoseconds = [](timeval time) {
    return static_cast<uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
  };
  return {nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
}

CpuSamples tree_of(std::span<const RawFrame> frames) {
  SampleTree tree;
  std::map<std::pair<uint32_t, Work>, uint32_t> numbers;
  std::vector<SampledFrame> stack;
  for (const RawFrame& frame : frames) {
    const JavaMethod* method = from_address<JavaMethod>(frame.method);
    const auto [number, is_new] = numbers.try_emplace({frame.method, frame.work});
    if (is_new)
      number->second = tree.method(method == nullptr
                                       ? SampledMethod::standing_for(frame.work)
                                       : SampledMethod{reference_to(*method), Work::java, loader_label(*method->holder),
                                                       method->holder->origin == Klass::Origin::jdk});
    stack.push_back(method == nullptr
                        ? SampledFrame{number->second}
                        : SampledFrame{number->second, frame.bci, frame.level, frame.is_inlined, frame.compile_id});
    if (!frame.is_outermost) continue;
    std::ranges::reverse(stack);
    tree.add(stack);
    stack.clear();
  }
  return tree.take();
}

}  // namespace

std::optional<CpuSamples> sample_cpu(Machine& machine, uint32_t per_second, const std::function<void()>& wait) {
  Recorder recorder{machine};
  if (Recorder* none = nullptr; !active_recorder.compare_exchange_strong(none, &recorder)) return std::nullopt;
  struct sigaction action {};
  action.sa_sigaction = on_timer;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGVTALRM, &action, nullptr);

  const auto start = std::chrono::steady_clock::now();
  const auto [user_before, kernel_before] = process_times_ns();
  set_timer(std::max(1'000'000 / per_second, 1U));
  wait();
  set_timer(0);
  const auto [user_after, kernel_after] = process_times_ns();
  const std::chrono::nanoseconds duration = std::chrono::steady_clock::now() - start;
  active_recorder = nullptr;
  while (handlers_running != 0) std::this_thread::yield();

  CpuSamples samples = tree_of(recorder.frames());
  samples.duration_ns = duration.count();
  samples.user_ns = user_after - user_before;
  samples.kernel_ns = kernel_after - kernel_before;
  // The timer fires at most once in each of the kernel's ticks.
  if (samples.total() != 0) samples.period_ns = std::max<uint64_t>(*samples.user_ns / samples.total(), 1);
  return samples;
}

}  // namespace mda::jit
