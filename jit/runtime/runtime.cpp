// Owns the VM's parts, and ends the run.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/classfile/search_path.h>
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

size_t default_heap_limit(double share) {
  constexpr size_t small_heap = 128 * mebibyte;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const size_t memory = usable_memory();
  // As java: a quarter of the memory, but up to half of a small one. The collector reserves several times the limit.
  const size_t wanted = share != 0 ? static_cast<size_t>(static_cast<double>(memory) * share)
                                   : std::max(memory / 4, std::min(memory / 2, small_heap));
  return std::min<size_t>({wanted, address_space.rlim_cur / 16, max_heap_bytes});
}

HeapOptions heap_options(const RuntimeOptions& options) {
  const size_t least = options.least_heap_bytes;
  const size_t most = options.max_heap_bytes != 0 ? options.max_heap_bytes
                                                  : std::max(least, default_heap_limit(options.max_heap_share));
  if (least > most) throw UsageError("-Xms is larger than -Xmx");
  if (most > max_heap_bytes) throw UsageError("the heap can have at most 256 GiB");
  return {least, std::max(most, min_heap_bytes), options.collect_every};
}

std::string class_path_text(const RuntimeOptions& options) {
  if (!options.jar.empty()) return options.jar;
  const char* inherited = std::getenv("CLASSPATH");
  return options.class_path.empty() && inherited ? inherited : options.class_path;
}

const std::string* property_in(const RuntimeOptions& options, std::string_view key) {
  const auto& all = options.properties;
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const auto& pair) { return pair.first == key; });
  return found != all.rend() ? &found->second : nullptr;
}

int release_of_class(ClassPath& path, const std::string& name) {
  const auto found = path.find(slashed(name) + ".class");
  try {
    return found ? release_of_version(ClassVersion{found->bytes}.major) : 0;
  } catch (const ClassFormatError&) {
    return 0;  // loading it will say so
  }
}

// That of the main class, or of the newest descriptor on the module path.
int needed_release(const RuntimeOptions& options, ClassPath& class_path) {
  const std::string* module_path = property_in(options, "jdk.module.path");
  int release = release_of_class(class_path, options.jar.empty() ? options.main_class : class_path.main_class());
  for (const std::string& part : module_path != nullptr ? split_path(*module_path) : std::vector<std::string>{}) {
    std::vector<std::string> modules = folder_entries(part);
    modules.push_back(part);
    for (const std::string& module : modules) {
      ClassPath own{module};
      release = std::max(release, release_of_class(own, "module-info"));
    }
  }
  return release;
}

}  // namespace

Runtime::Runtime(RuntimeOptions options, Engine& engine, Library& library)
    : started_ms(unix_time_ms()),
      options_(std::move(options)),
      engine_(engine),
      library_(library),
      class_path_(std::make_unique<ClassPath>(class_path_text(options_))),
      jdk_(std::make_unique<JdkImage>(options_.java_home.empty() ? JdkHome::find(needed_release(options_, *class_path_))
                                                                 : JdkHome{options_.java_home})),
      release_(class_path_->release = jdk_->release()),
      low_(low_memory_bytes),
      threads_(
          *new Threads{options_.stack_bytes ? std::max(options_.stack_bytes, min_stack_bytes) : default_stack_bytes}),
      heap_(*this, low_, heap_options(options_)),
      classes_(*jdk_, *class_path_),
      ended_(eventfd(0, EFD_CLOEXEC)) {
  if (ended_ < 0) throw IoError("no file descriptor is left for the VM");
  prefer_huge_pages(low_.unused());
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

int Runtime::processors() const {
  static const int count = options_.processors != 0 ? options_.processors : usable_processors();
  return count;
}

void Runtime::add_property(std::string key, std::string value) {
  options_.properties.emplace(options_.properties.begin(), std::move(key), std::move(value));
}

const std::string* Runtime::property(std::string_view key) const { return property_in(options_, key); }

void Runtime::refuse_length(int32_t length) { throw JavaException(make_negative_array_size(length)); }
void Runtime::refuse_memory(std::string_view message) {
  if (options_.exits_out_of_memory) exit(3, fmt::format("terminating due to java.lang.OutOfMemoryError: {}", message));
  throw JavaException(make_out_of_memory(message));
}

}  // namespace mda::jit
