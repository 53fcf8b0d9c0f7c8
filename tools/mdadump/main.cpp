// mdadump: reads profiles from a source, and reports on them.
#include <mda/profile/support/log.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdadump/command_line.h>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

// Page faults would take a third of the time of a read. This only reserves addresses.
void use_huge_pages() {
  constexpr int reserved = 256 << 20, largest_in_heap = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_in_heap);
  mallopt(M_TRIM_THRESHOLD, 2 * reserved);
  mallopt(M_TOP_PAD, reserved);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile growth = std::malloc(1 << 20);
  std::free(growth);
  mallopt(M_TOP_PAD, 1 << 20);
  madvise(start, static_cast<size_t>(static_cast<char*>(sbrk(0)) - start), MADV_HUGEPAGE);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace mda::dump;
  std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends the program quietly, even if the parent ignores the signal
  return mda::run_program(program, argc, argv, [](const std::vector<std::string>& words) {
    const std::optional<Invocation> call = parse_command_line(words);
    if (!call) return words.empty() ? mda::usage_status : 0;
    mda::logging::to_stderr(call->log_topics);
    call->check_output();
    use_huge_pages();
    return call->run(*call);
  });
}
