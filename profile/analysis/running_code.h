// Sums a snapshot's glances at stacks by call site and by compilation. All figures are numbers of stacks.
#pragma once

#include <mda/profile/analysis/program_index.h>
#include <mda/profile/snapshot/code_index.h>

#include <map>
#include <unordered_map>

namespace mda::analysis {

class RunningCode {
 public:
  struct Seen {
    uint64_t anywhere = 0;
    uint64_t near_top = 0;  // among the innermost few calls, so with little work below it
  };

  RunningCode(const Snapshot& snapshot, const CodeIndex& code);

  uint64_t stacks() const { return stacks_; }
  uint64_t stacks_without_calls() const { return without_calls_; }
  Seen at_call(const Method& method, uint32_t bci) const;
  Seen in_code_of(const Method& method) const;  // in any compilation that holds it
  // For a call in the JDK: the innermost site of the program's that it was most often seen under.
  std::optional<CallSite> program_site_above(const Method& method, uint32_t bci) const;

 private:
  using Site = std::pair<const Method*, uint32_t>;
  void add(const CompiledCode& all, const SeenStack& stack);

  const CodeIndex& code_;
  uint64_t stacks_ = 0, without_calls_ = 0;
  std::map<Site, Seen> calls_;
  std::unordered_map<const CompiledMethod*, Seen> compilations_;
  std::map<Site, std::map<Site, uint64_t>> program_sites_;
};

}  // namespace mda::analysis
