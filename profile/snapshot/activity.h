// The state of a VM's compilers, and what the VM was seen to do between two reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda {

struct JitHealth {
  std::optional<bool> compiler_enabled = {};
  std::optional<uint64_t> code_cache_used = {}, code_cache_reserved = {};  // in bytes
  std::optional<uint64_t> code_cache_fills = {};                           // how often it has run out of room
  std::optional<uint64_t> queued = {};                                     // compilations that wait
  std::optional<uint64_t> compilations = {}, deoptimizations = {};         // since the VM started
  std::optional<bool> warm = {};                                           // the compilers have little left to do
  bool operator==(const JitHealth&) const = default;
};

struct RecentSite {
  uint32_t bci = 0;
  uint64_t count = 0;
  bool operator==(const RecentSite&) const = default;
};

// What one method's profile gained between the reads.
struct RecentCounts {
  uint64_t invocations = 0, backedges = 0, traps = 0, decompiles = 0;
  std::vector<RecentSite> sites = {};  // those that counted, by rising bci

  uint64_t at(uint32_t bci) const;
  bool any() const { return *this != RecentCounts{}; }
  bool operator==(const RecentCounts&) const = default;
};

struct SeenCall {
  uint32_t compile_id = 0;
  uint32_t call = 0;                                  // in CompiledMethod::calls
  auto operator<=>(const SeenCall&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

// Calls from compiled code that one thread was in, or had just returned from, innermost first. There are none
// if it was running Java code in which none could be seen.
struct SeenStack {
  std::vector<SeenCall> calls;
  uint32_t times = 0;
  bool operator==(const SeenStack&) const = default;
};

// A class whose one-entry cache of the last interface that it was tested for kept changing.
struct SuperCacheFlips {
  std::string class_name;
  std::vector<std::string> interfaces;  // most often seen first
  uint64_t per_second = 0;              // a lower bound
  bool operator==(const SuperCacheFlips&) const = default;
};

struct Activity {
  uint64_t interval_ms = 0;
  std::optional<uint64_t> compilations = {}, deoptimizations = {}, code_cache_fills = {};  // in the interval
  uint32_t first_new_id = 0;        // compilations from this id on were begun in the interval
  uint64_t first_new_event_ns = 0;  // likewise for CompiledCode::recent_events

  // Optimized code counts nothing, so the stacks of running threads are glanced at. Empty if they could not be.
  std::optional<uint32_t> glances = {};
  std::vector<SeenStack> stacks = {};
  std::vector<SuperCacheFlips> super_caches = {};

  bool operator==(const Activity&) const = default;
};

}  // namespace mda
