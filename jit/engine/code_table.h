// All compiled code, and the way from a return address to the frame that it belongs to.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/profiling/method_profile.h>
#include <mda/jit/runtime/threads/threads.h>
#include <mda/jit/x64/code.h>
#include <mda/jit/x64/code_cache.h>

#include <optional>

namespace mda::jit {

struct InstalledCode : x64::MachineCode {
  InstalledCode(CodeKind code_kind, LowMemory& low)
      : kind(code_kind), data(low), edge_counters(threads().counters.memory()) {}

  bool counts() const { return kind != CodeKind::optimized; }
  // Adds its counts to the VM's copy of the MDOs, given the frames that are in it now.
  void publish_counts(std::vector<CounterPlan::Stop> active);

  CodeKind kind;
  LowMemory::Lease data, edge_counters;
  uint32_t id = 0;
  bool is_continuation = false;
  std::optional<uint32_t> osr_bci;  // of a continuation that takes over a hot loop
  std::vector<ir::KeptCall> kept_calls;
  std::vector<Object*> objects;  // which it names, but keeps alive only while it runs
  bool is_valid = true;          // no new frame enters invalid code, but those in it may stay
  std::optional<CounterPlan> counters;
  std::vector<uint64_t> left_at;  // by site, where there are counters: the frames that never came back to it
};

// The frame of compiled code that is stopped at a site. It is false beyond the outermost of a run of Java frames.
struct Frame {
  uint64_t* return_slot = nullptr;  // holds the address of the site; the frame's words follow
  InstalledCode* code = nullptr;
  const x64::Site* site = nullptr;

  explicit operator bool() const { return code != nullptr; }
  uint64_t* words() const { return return_slot + 1; }
  uint64_t* caller_slot() const { return words() + code->frame_words; }
  JavaMethod& method() const { return code->method_at(site->at); }
  // Counts derived from edges are right only if every frame that ends early says so.
  void note_leaving() const {
    if (!code->counters) return;
    uint64_t& times = code->left_at[static_cast<size_t>(site - code->sites.data())];
    threads().is_parallel() ? ++std::atomic_ref{times} : ++times;
  }
};

// Changes need the VM's lock. Looking an address up needs none, and may be done in a signal handler.
class CodeTable {
 public:
  explicit CodeTable(x64::CodeCache& cache);
  ~CodeTable();

  InstalledCode& add(InstalledCode code);
  // Frees code that no frame is in, once its counts are safe. The world must be stopped.
  void remove(InstalledCode& code);
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (InstalledCode* code : std::span{codes_, code_count_})
      if (code != nullptr) visit(*code);
  }

  InstalledCode* code_at(uintptr_t address) const;
  Frame frame_at(uint64_t* return_slot) const;
  Frame caller_of(const Frame& frame) const { return frame_at(frame.caller_slot()); }
  // Of the current thread or a stopped one, innermost first, until `visit` returns false.
  template <class Visit>
  void for_each_frame(const JavaThread& thread, Visit&& visit) const {
    void* stopped_at = thread.state.last_java_sp;
    for (const JavaRun* run = thread.runs; run != nullptr; stopped_at = run->last_java_sp, run = run->outer)
      for (Frame frame = frame_at(static_cast<uint64_t*>(stopped_at)); frame; frame = caller_of(frame))
        if (!visit(frame)) return;
  }

  // Of all code, and all threads' frames. The world must be stopped.
  void publish_counts() const;

  std::atomic<uint64_t> version = 0;  // rises whenever code is invalidated or freed

 private:
  // Of each aligned unit of the cache.
  struct Unit {
    uint32_t number;      // an index into `codes_`
    uint32_t first_site;  // that ends within the unit, or later
  };
  std::span<Unit> units_of(const InstalledCode& code) const;
  Unit& unit_at(uintptr_t address) const;

  x64::CodeCache& cache_;
  Unit* const units_;
  InstalledCode** const codes_;  // the first is null, as are those in `unused_`
  size_t code_count_ = 1;
  std::vector<uint32_t> unused_;
};

}  // namespace mda::jit
