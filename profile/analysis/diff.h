// What changed between two snapshots: of one process at two moments, or of two runs.
#pragma once

#include <mda/profile/analysis/diff_causes.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mda::analysis {

// What was counted in between; empty if either end is unknown, or if the count fell.
std::optional<uint64_t> growth(std::optional<uint64_t> before, std::optional<uint64_t> after);

struct CountChange {
  std::string label;  // "taken", a class, a trap's reason
  uint64_t before, after;
};

struct SiteChange {
  uint32_t bci;
  Kind kind;
  std::vector<CountChange> counts;
  bool flipped = false;  // a branch or switch mostly goes another way: in B, or within one process in between
  std::vector<std::string> new_types = {};
  bool overflowed = false;  // it has begun to see classes for which it has no row
  bool fell = false;        // within one process: a count is lower, as after class unloading

  bool is_notable() const { return flipped || overflowed || fell || !new_types.empty(); }
};

struct MethodChange {
  const Method* before;       // null if only B has a profile for it
  const Method* after;        // null if only A has
  bool code_changed = false;  // then nothing but the levels is compared
  std::vector<CountChange> new_deopts = {};
  std::vector<SiteChange> sites = {};  // between runs the notable ones; within one process all whose counts moved
  // Between runs: the targets of calls that run in B's level 4 code, and that A's did not make.
  std::vector<std::string> new_calls = {};
  // Within one process, for a frozen method that counted: the callers whose slower code did that, busiest first.
  std::vector<const Method*> counted_in = {};

  const Method& method() const { return after ? *after : *before; }
  bool level_changed() const;
  bool is_notable() const;  // more happened than counting
  bool is_more_than_level() const;
  // Within one process. A method that only B has counts from 0.
  std::optional<uint64_t> invocations() const;
  std::optional<uint64_t> backedges() const;
  uint64_t heat() const;  // their sum
  bool counters_fell() const;
  bool is_frozen() const;         // its code, at level 1 or 4, counts nothing
  bool counts_by_itself() const;  // its own slow code ran, and not only that of callers which inlined it
};

// Points into both snapshots. No text is escaped.
struct Diff {
  const Snapshot *before, *after;
  bool same_process = false;
  std::vector<MethodChange> methods = {};  // the program's first; within one process busiest first, else most changed
  // The share of all counts that falls alike in both, from 0 to 1. Empty if either has no counts.
  std::optional<double> overlap = {};
  // The mean overlap of the branches, switches and sites with classes that ran often in both, each taken by itself. It
  // does not depend on how long a method counted. Empty if there are none.
  std::optional<double> site_overlap = {};
  size_t compared_sites = 0;
  size_t matched = 0;
  size_t frozen = 0;  // within one process: the frozen methods, changed or not
  std::vector<std::string> notes = {};
  std::optional<DiffCauses> causes = {};  // once add_causes() has run

  std::optional<int64_t> interval_ms() const;  // within one process
};

// Two moments of one process are put in order of time. Throws Error if a glob matches in neither snapshot.
Diff diff(const Snapshot& a, const Snapshot& b, std::span<const std::string> globs = {});

}  // namespace mda::analysis
