// Findings: what a snapshot shows to be wrong, worst first. docs/analysis.md gives the rule for each kind.
#pragma once

#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/own_code.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda::analysis {

enum class FindingKind : uint8_t {
  megamorphic_call,
  polluted_helper,
  failing_type_check,
  polymorphic_type_check,
  repeated_deopt,
  trap_limit,
  recompilation_cutoff,
  stuck_below_tier4,
  unpredictable_branch,
  code_cache_full,
  not_inlined,
  deopt_storm,
  secondary_super_cache,
};
std::string_view name(FindingKind kind);
std::vector<std::string> finding_kind_names();

enum class Severity : uint8_t { high, medium, low };
std::string_view name(Severity severity);

struct ClassCount {
  std::string name;
  uint64_t count;
};
using ClassCounts = std::vector<ClassCount>;  // most frequent first

// The classes at a call or a type check.
struct SeenTypes {
  ClassCounts rows;                              // the first classes to arrive, which need not be the commonest
  std::optional<uint64_t> other;                 // executions in no row; empty if the VM does not count them
  std::optional<uint64_t> estimated_other = {};  // what the neighbouring records imply, where that is more
  ClassCounts histogram = {};                    // every class, if the snapshot has specializations
  std::optional<std::string> dominant = {};      // the class that is known to have more than half
};

struct Caller {
  const Method* method;
  uint32_t bci;
  uint64_t calls;
  const Method* via = nullptr;  // the JDK method that it calls, if it reaches the helper only through that
  ClassCounts sends = {};       // empty unless the snapshot has specializations that show it
};

struct HelperSite {
  const Method* method;
  uint32_t bci;
};

// Points into the snapshot. No text is escaped.
struct Finding {
  FindingKind kind;
  Severity severity;
  const Method* method;
  std::optional<uint32_t> bci;  // empty if it is about the whole method
  uint64_t count;               // the executions, failures, traps or recompilations that the message tells of
  double cost;                  // a rough weight, which orders findings of one severity
  std::string message, advice;

  std::optional<SeenTypes> types = {};
  std::vector<Caller> callers = {};        // of a polluted helper, busiest first
  std::optional<std::string> reason = {};  // of traps
  std::vector<uint32_t> trap_sites = {};   // the bcis that trapped for it
  std::optional<HelperSite> helper =
      {};  // the JDK's site, if the finding is placed at the program's call that leads there
  std::optional<SiteFate::Call> call = {};  // that was not inlined
  const SuperCacheFlips* super_cache = nullptr;

  std::optional<bool> active = {};  // whether it ran during the sample; empty if there was none, or it cannot tell
  double share = 0;                 // of the running time, roughly, while it is active
  bool may_throw_unseen = false;    // it tells of exceptions, which level 4 code throws without counting
  bool is_overloaded = false;       // another method of the class has the same name

  // Only where the snapshot has enough CPU samples.
  std::optional<double> cpu_share = {};  // the most that mending it could save; empty if the samples cannot tell
  std::string price = {};                // that share, or a bound on it, as a sentence
  std::vector<FindingKind> also = {};    // the kinds of other findings at this place, for which this one stands
  bool is_cold = false;                  // past, or not shown to cost half a percent

  bool is_in_library = false;  // the program has no part in it, or it is told at the program's call instead

  std::optional<uint32_t> line() const { return method->line_at(bci.value_or(0)); }
};

struct FindingOptions {
  std::vector<std::string> methods = {};  // globs; none means every method
  uint64_t min_count = 1000;              // a site that ran less often is not hot
  bool all = false;                       // also what is cold, or in a library. A glob implies it.
  std::vector<std::string> kinds = {};    // only these; none means all but unpredictable_branch
  bool branches = false;                  // unpredictable_branch too
  Severity least_severity = Severity::low;
  OwnCode own = {};
  const Snapshot* baseline = nullptr;  // leave out the findings that it has too
};

struct Findings {
  Findings() = default;
  Findings(const Findings&) = default;
  Findings(Findings&&) = default;
  Findings& operator=(const Findings&) = default;
  Findings& operator=(Findings&&) = default;
  ~Findings();

  std::vector<Finding> list;
  size_t left_out_in_jdk = 0;
  std::vector<std::string> notes;  // what could not be judged, and why
  size_t left_out_as_cold = 0, left_out_as_known = 0;
  bool is_priced = false;  // by CPU samples, which then order the list
};

// Throws Error, with near names, if a glob matches nothing.
Findings find_problems(const Snapshot& snapshot, const FindingOptions& options = {});
Findings find_problems(Snapshot&&, const FindingOptions& = {}) = delete;

}  // namespace mda::analysis
