// A fault in the compiler or in a program harms as little as it can.
#include <mda/jit/vm.h>
#include <mda/tests/jit/profiled_run.h>

#include <sys/wait.h>

#include <csignal>

namespace mda::test {
namespace {

// A process can have only one Vm. Returns the child's exit status, which is what `work` returns.
int in_own_process(const std::function<int(jit::VmOptions&)>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    jit::VmOptions options;
    options.runtime.class_path = MDA_PROGRAMS;
    _exit(work(options));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

constexpr int handled = 42;
void embedders_handler(int) { _exit(handled); }

}  // namespace

TEST_CASE("a method whose optimization fails runs on in its first code, with an event") {
  const TempDir folder;
  const int status = in_own_process([&](jit::VmOptions& options) {
    options.compiler_events = true;
    options.print_ir = {"Racing::step"};
    options.print = [](std::string_view listing) {
      if (contains(std::string{listing}, "[optimized")) throw std::logic_error("planted");
    };
    jit::Vm vm{options};
    const jit::Exit exit = vm.run_main("Racing", std::vector<std::string>{"20000"});
    write_snapshot(vm.snapshot(), folder / "run.mda");
    return exit.status;
  });
  REQUIRE(status == 0);
  const Snapshot snapshot = read_snapshot(folder / "run.mda");
  CHECK(method_named(snapshot, "Racing::step").level == 3U);
  REQUIRE(snapshot.events.compiler->failures.size() == 1);
  CHECK(snapshot.events.compiler->failures[0].message == "planted");
}

TEST_CASE("a crash names its method and bci, and is not taken for a null pointer") {
  std::vector<std::string> command = mdarun_command("Crashing");
  command.insert(command.begin(), {"prlimit", "--core=0"});
  const RunResult result = run(command);
  CHECK(result.out.empty());
  CHECK(contains(result.err, "SIGSEGV in "));
  CHECK(contains(result.err, "at address 0x400000000000"));
  CHECK_MESSAGE(contains(result.err, "Unsafe::getInt at bci"), result.err);
}

TEST_CASE("the embedder's handler gets the faults that are not the Vm's, and is put back") {
  CHECK(in_own_process([](jit::VmOptions& options) {
          std::signal(SIGSEGV, embedders_handler);
          const jit::Vm vm{options};
          return std::raise(SIGSEGV);
        }) == handled);
  CHECK(in_own_process([](jit::VmOptions& options) {
          std::signal(SIGSEGV, embedders_handler);
          jit::Vm{options}.run_main("Listed");
          return std::signal(SIGSEGV, SIG_DFL) == embedders_handler ? handled : 0;
        }) == handled);
}

TEST_CASE("a code cache too small for the program is reused, and no count is lost") {
  const ProfiledRun run{"--tier baseline --eager -XX:ReservedCodeCacheSize=256k Memory gaps"};
  CHECK(run.result.out.starts_with("1200000\n"));
  CHECK(run.method("Memory::gaps").backedges == 2'400'000U);
  uint64_t code_bytes = 0;
  for (const Compilation& each : run.snapshot.events.compiler->compilations) code_bytes += each.code_size;
  CHECK(code_bytes > 256 << 10);
}

}  // namespace mda::test
