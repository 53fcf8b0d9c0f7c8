// A JVM with a JIT that keeps HotSpot's profile of every method.
#pragma once

#include <mda/jit/runtime/options.h>
#include <mda/profile/events/allocation.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/tiering/policy.h>

#include <functional>
#include <memory>
#include <span>

namespace mda::jit {

enum class Tiers : uint8_t {
  plain,     // each method is compiled once, with one probe for each cell: the reference for the next
  baseline,  // hot methods are compiled again, optimized and with fewer probes; every count stays exact
  tiered,    // hot methods go to level 4, which speculates and stops counting
};

struct VmOptions {
  RuntimeOptions runtime;
  Tiers tiers = Tiers::tiered;
  std::shared_ptr<const tiering::Policy> policy;  // says when a method is hot; HotSpot's if null
  // An earlier run's profile. What was hot there is compiled as soon as it has run here, and with its guesses.
  std::shared_ptr<const Snapshot> training;

  // If not, a thread that makes a method hot waits for its code, and so gets it at the same point in every run.
  bool compiles_in_background = false;
  uint32_t type_profile_width = 2;  // receiver rows at each call and type check, up to 8
  bool allows_avx512 = true;

  static constexpr size_t largest_code_cache = size_t{256} << 20;
  size_t code_cache_bytes = largest_code_cache;

  bool compiler_events = false;   // keep compilations and deoptimizations for the snapshot
  bool expects_snapshot = false;  // a spare core then prepares encoded_snapshot() while the program runs
  bool handle_signals = false;    // as java: SIGINT, SIGTERM and SIGHUP end the run, and SIGQUIT prints its threads
  bool serves_snapshots = false;  // to mdadump, while the program runs

  bool allocations = false;      // count objects and bytes at each site, for the snapshot
  bool specializations = false;  // likewise the classes that each call and type check sees
  // They hear of every object, in the language "java", and may come and go while the program runs. Setting this makes
  // each allocation a call into the VM, which is never removed. A listener must not call the Vm.
  AllocationListeners* allocation_listeners = nullptr;

  std::vector<std::string> print_ir, disassemble;  // globs of methods
  std::function<void(std::string_view)> print;     // gets those listings
  bool perf_map = false;                           // name the code for perf, in /tmp/perf-PID.map
  bool verify_ir = false;                          // and end the run at any failure of the optimizer
  std::optional<uint64_t> stress_seed;             // makes guards fail at random
};

struct CompilerStatistics {
  uint64_t methods = 0, bytecode_bytes = 0, code_bytes = 0;
  double seconds = 0;
};

// A process can have one, once, and it runs one thing. Threads that are left at the end stay stopped.
class Vm {
 public:
  // Throws Error if the JDK, the jar or the processor is unusable.
  explicit Vm(VmOptions options);
  ~Vm();

  // Runs the program as `java` does. `main_class` is ignored for a jar.
  Exit run_main(std::string_view main_class, std::span<const std::string> arguments = {});

  // Compiles, without running them, the methods of a JDK module or those that match a glob, for the highest tier.
  Exit compile_all(std::string_view module_or_glob);

  // The profile of every method that has run. Any thread may ask, at any time.
  Snapshot snapshot();
  // The bytes of its .mda file, sooner and in less memory than through a Snapshot.
  std::vector<uint8_t> encoded_snapshot();
  CompilerStatistics statistics() const;
  // All that the heap has handed out, whether or not it is still alive.
  uint64_t allocated_bytes() const;
  // What the optimizer kept off the heap. The two add up to the bytes of all sites. Needs VmOptions::allocations.
  std::optional<uint64_t> removed_bytes();

 private:
  std::unique_ptr<class Machine> machine_;
};

}  // namespace mda::jit
