// All compiled code, and the way from a return address to the frame that it belongs to.
#pragma once

#include <mda/jit/profiling/method_profile.h>
#include <mda/jit/x64/code.h>
#include <mda/jit/x64/code_cache.h>

#include <array>
#include <map>
#include <optional>

namespace mda::jit {

struct CompiledCode : x64::MachineCode {
  CompiledCode(CodeKind code_kind, LowMemory& low) : kind(code_kind), data(low) {}

  bool counts() const { return kind != CodeKind::optimized; }
  // Brings the MDOs up to date, given the frames that are in this code now.
  void publish_counts(std::vector<CounterPlan::Stop> active);

  CodeKind kind;
  LowMemory::Lease data;
  uint32_t id = 0;
  bool is_continuation = false;
  bool is_valid = true;  // no new frame enters invalid code, but those in it may stay
  std::optional<CounterPlan> counters;
  std::vector<uint64_t> left_at;  // by site, where there are counters: the frames that never came back to it
};

// The frame of compiled code that is stopped at a site. It is false beyond the outermost of a run of Java frames.
struct Frame {
  uint64_t* return_slot = nullptr;  // holds the address of the site; the frame's words follow
  CompiledCode* code = nullptr;
  const x64::Site* site = nullptr;

  explicit operator bool() const { return code != nullptr; }
  uint64_t* words() const { return return_slot + 1; }
  uint64_t* caller_slot() const { return words() + code->frame_words; }
  JavaMethod& method() const { return code->method_at(site->at); }
  // Counts derived from edges are right only if every frame that ends early says so.
  void note_leaving() const {
    if (code->counters) ++code->left_at[static_cast<size_t>(site - code->sites.data())];
  }
};

class CodeTable {
 public:
  explicit CodeTable(x64::CodeCache& cache) : cache_(cache) {}

  CompiledCode& add(CompiledCode code);
  // Frees code that no frame is in, once its counts are in the MDOs.
  void remove(CompiledCode& code);
  template <class Visit>
  void for_each(Visit&& visit) {
    for (auto& [start, code] : codes_) visit(code);
  }

  CompiledCode* code_at(uintptr_t address);
  Frame frame_at(uint64_t* return_slot);
  Frame caller_of(const Frame& frame) { return frame_at(frame.caller_slot()); }

  // Brings every MDO up to date, given the frames that are on the stack.
  void publish_counts(std::span<const Frame> active);

 private:
  struct Found {
    uint64_t address = 0;
    CompiledCode* code = nullptr;
    const x64::Site* site = nullptr;
  };
  Found search(uint64_t address);
  Found& recent(uint64_t address) { return recent_[(address ^ address >> 12) % recent_.size()]; }

  x64::CodeCache& cache_;
  std::map<uintptr_t, CompiledCode> codes_;
  std::array<Found, 4096> recent_{};
};

}  // namespace mda::jit
