// All compiled code, and the way from a return address to the frame that it belongs to.
#pragma once

#include <mda/jit/profiling/method_profile.h>
#include <mda/jit/x64/code.h>

#include <array>
#include <deque>
#include <optional>

namespace mda::jit {

struct CompiledCode : x64::MachineCode {
  JavaMethod& root() const { return *scopes[0].method; }
  JavaMethod& method_at(x64::CodePosition at) const { return *scopes[at.scope].method; }
  bool counts() const { return tier != CodeKind::optimized; }

  CodeKind tier = CodeKind::first;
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

  // Visits the inlined activations, innermost first, until `visit` returns false.
  template <class Visit>
  bool for_each_position(Visit&& visit) const {
    for (x64::CodePosition at = site->at; visit(at); at = code->scopes[at.scope].caller)
      if (at.scope == 0) return true;
    return false;
  }
};

class CodeTable {
 public:
  // Code must be added in the order of its addresses.
  CompiledCode& add(CompiledCode code) { return codes_.emplace_back(std::move(code)); }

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

  std::deque<CompiledCode> codes_;
  std::array<Found, 4096> recent_{};
};

}  // namespace mda::jit
