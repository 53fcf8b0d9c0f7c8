// The CPU time that is at stake at a place in the code: the samples that mending it could save. Only what the samples
// show exactly is counted.
#pragma once

#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/snapshot/code_index.h>

#include <unordered_set>

namespace mda::analysis {

struct Stake {
  enum class Basis : uint8_t {
    call,         // the dispatch of a call, and the code that inlining would put in its place
    method,       // a method's code below level 4, its exceptions, and the VM's work for it
    compilation,  // all the compiled code that holds an instruction, which need not be that instruction's time
    instruction,  // the instruction itself, where the samples are that exact
    unoptimized,  // all that is interpreted or profiled
  };
  struct Part {
    uint32_t node;
    uint64_t samples;
  };

  Basis basis;
  std::vector<Part> parts = {};  // the frames from which it came
  uint64_t samples = 0, dispatch = 0;

  void add(uint32_t node, uint64_t more);
};

class Stakes {
 public:
  Stakes(const Snapshot& snapshot, const CpuTime& time, const CodeIndex& code);  // which must outlive this

  const Snapshot& snapshot() const { return snapshot_; }
  const CpuTime& time() const { return time_; }

  // `at_any_size` counts callees that are too big to inline, for a finding about their size.
  Stake of_call(const Method& method, uint32_t bci, bool at_any_size) const;
  Stake of_instruction(const Method& method, std::optional<uint32_t> bci) const;  // with no bci, any in the method
  Stake of_slow_code(const Method& method) const;
  Stake of_unoptimized_code() const;

  uint64_t optimized_part(const Stake& stake) const;  // the samples that came from level 4 frames

  // Whether the samples show, beyond chance, that this is half a percent of the time or more.
  bool is_hot(uint64_t samples) const;

 private:
  bool gains_from_inlining(const SampleNode& callee, bool at_any_size) const;
  void add_compilations_holding(const Method& method, Stake& stake) const;

  const Snapshot& snapshot_;
  const CpuTime& time_;
  const CpuSamples& samples_;
  const CodeIndex& code_;
  uint64_t largest_inlined_;
  std::unordered_set<uint32_t> compiled_big_;  // ids of code so large that C2 inlines its method no more
  std::unordered_map<uint32_t, std::vector<uint32_t>> compilation_nodes_;  // by id: those with self time
};

}  // namespace mda::analysis
