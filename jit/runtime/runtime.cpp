// Owns the VM's parts, and switches between the host's stack and the guest's.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

namespace mda::jit {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;
constexpr size_t low_memory_bytes = 512 * mebibyte;
constexpr size_t default_stack_bytes = 8 * mebibyte;
constexpr size_t min_stack_bytes = mebibyte / 4;
constexpr size_t min_heap_bytes = 2 * mebibyte;
constexpr size_t stack_slack = 4 * mebibyte;  // below the limit, for the compiler and natives
constexpr size_t guard_bytes = 64 << 10;

size_t heap_limit(const RuntimeOptions& options) {
  if (options.max_heap_bytes != 0) return std::max(options.max_heap_bytes, min_heap_bytes);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  // The collector reserves several times the limit.
  return std::min<size_t>(static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4),
                          address_space.rlim_cur / 16);
}

std::string class_path_text(const RuntimeOptions& options) {
  if (!options.jar.empty()) return options.jar;
  const char* inherited = std::getenv("CLASSPATH");
  return options.class_path.empty() && inherited ? inherited : options.class_path;
}

}  // namespace

struct Runtime::GuestStack {
  explicit GuestStack(size_t java_bytes)
      : size(round_up(java_bytes, 16) + stack_slack), lowest(reserve_memory(size, MAP_STACK)) {
    mprotect(lowest, guard_bytes, PROT_NONE);
  }

  size_t size;
  char* lowest;
  ucontext_t host{}, guest{};
  const std::function<void()>* body = nullptr;
  Exit result;
  std::exception_ptr failure;
};

Runtime::Runtime(RuntimeOptions options, Engine& engine, Library& library)
    : options_(std::move(options)),
      engine_(engine),
      library_(library),
      jdk_(std::make_unique<JdkImage>(options_.java_home)),
      class_path_(std::make_unique<ClassPath>(class_path_text(options_))),
      low_(low_memory_bytes),
      state_(*low_.make<VmState>()),
      heap_(state_, low_, heap_limit(options_), options_.collect_every),
      classes_(*jdk_, *class_path_),
      stack_(std::make_unique<GuestStack>(options_.stack_bytes ? std::max(options_.stack_bytes, min_stack_bytes)
                                                               : default_stack_bytes)) {
  detail::the_runtime = this;
  state_.stack_limit = reinterpret_cast<uintptr_t>(stack_->lowest + stack_slack);
  // Room for several monitors in each frame of the deepest stack.
  state_.monitor_base = reinterpret_cast<Object**>(reserve_memory(4 * stack_->size));
  heap_.set_stack(stack_->lowest + stack_->size);
}

Runtime::~Runtime() = default;

uintptr_t Runtime::lowest_stack_limit() const { return reinterpret_cast<uintptr_t>(stack_->lowest + stack_slack / 2); }

Exit Runtime::run(const std::function<void()>& body) {
  GuestStack& stack = *stack_;
  stack.body = &body;
  stack.result = {};
  state_.monitor_top = state_.monitor_base;
  getcontext(&stack.guest);
  stack.guest.uc_stack = {stack.lowest, 0, stack.size};
  stack.guest.uc_link = &stack.host;
  const auto enter = [] {
    Runtime& self = runtime();
    try {
      (*self.stack_->body)();
    } catch (...) {
      self.stack_->failure = std::current_exception();
    }
  };
  makecontext(&stack.guest, enter, 0);
  swapcontext(&stack.host, &stack.guest);
  if (stack.failure) std::rethrow_exception(std::exchange(stack.failure, nullptr));
  return stack.result;
}

void Runtime::exit(int status, std::string error) {
  stack_->result = {status, std::move(error)};
  engine_.on_exit();
  setcontext(&stack_->host);
  std::abort();
}

void Runtime::unsupported(std::string_view feature, std::string_view way_out) {
  exit(1, fmt::format("no support for {}: {}", feature, way_out));
}

}  // namespace mda::jit
