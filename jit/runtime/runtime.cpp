// Owns the VM's parts, and ends the run.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/runtime/threads/machine_limits.h>
#include <mda/layout/error.h>
#include <mda/profile/snapshot/snapshot.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

namespace mda::jit {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;
constexpr size_t low_memory_bytes = 512 * mebibyte;
constexpr size_t default_stack_bytes = 8 * mebibyte;
constexpr size_t min_stack_bytes = mebibyte / 4;
constexpr size_t min_heap_bytes = 2 * mebibyte, max_heap_bytes = size_t{256} << 30;

size_t default_heap_limit() {
  constexpr size_t small_heap = 128 * mebibyte;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const size_t memory = usable_memory();
  // As java: a quarter of the memory, but up to half of a small one. The collector reserves several times the limit.
  return std::min<size_t>(
      {std::max(memory / 4, std::min(memory / 2, small_heap)), address_space.rlim_cur / 16, max_heap_bytes});
}

HeapOptions heap_options(const RuntimeOptions& options) {
  const size_t least = options.least_heap_bytes;
  const size_t most = options.max_heap_bytes != 0 ? options.max_heap_bytes : std::max(least, default_heap_limit());
  if (least > most) throw UsageError("-Xms is larger than -Xmx");
  if (most > max_heap_bytes) throw UsageError("the heap can have at most 256 GiB");
  return {least, std::max(most, min_heap_bytes), options.collect_every};
}

std::string class_path_text(const RuntimeOptions& options) {
  if (!options.jar.empty()) return options.jar;
  const char* inherited = std::getenv("CLASSPATH");
  return options.class_path.empty() && inherited ? inherited : options.class_path;
}

}  // namespace

Runtime::Runtime(RuntimeOptions options, Engine& engine, Library& library)
    : started_ms(unix_time_ms()),
      options_(std::move(options)),
      engine_(engine),
      library_(library),
      jdk_(std::make_unique<JdkImage>(options_.java_home)),
      class_path_(std::make_unique<ClassPath>(class_path_text(options_))),
      low_(low_memory_bytes),
      threads_(
          *new Threads{options_.stack_bytes ? std::max(options_.stack_bytes, min_stack_bytes) : default_stack_bytes}),
      heap_(*this, low_, heap_options(options_)),
      classes_(*jdk_, *class_path_),
      ended_(eventfd(0, EFD_CLOEXEC)) {
  if (ended_ < 0) throw IoError("no file descriptor is left for the VM");
  detail::the_runtime = this;
  threads_.on_thread_end = [this](JavaThread& thread) { heap_.retire_buffer(thread); };
}

Runtime::~Runtime() { close(ended_); }

int64_t Runtime::uptime_ms() const {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started_).count();
}

void Runtime::start_thread(Threads::Start request) {
  request.body = [this, body = std::move(request.body)] {
    try {
      body();
    } catch (const JavaException& failure) {
      exit(1, fmt::format("a thread of the VM's ended in {}", failure.throwable->klass().java_name()));
    } catch (const std::exception& error) {
      exit(1, error.what());
    }
  };
  threads_.start(std::move(request));
}

void Runtime::exit(int status, std::string error) {
  threads_.halt([&] {
    result_ = {status, std::move(error)};
    eventfd_write(ended_, 1);
  });
}

Exit Runtime::result() const {
  const VmLock until_the_last_thread_rests;
  return result_;
}

void Runtime::unsupported(std::string_view feature, std::string_view way_out) {
  exit(1, fmt::format("no support for {}: {}", feature, way_out));
}

void Runtime::refuse_length(int32_t length) { throw JavaException(make_negative_array_size(length)); }
void Runtime::refuse_memory(std::string_view message) { throw JavaException(make_out_of_memory(message)); }

}  // namespace mda::jit
