// Compiled code, with what the VM must know at each place where it can stop.
#pragma once

#include <mda/jit/ir/node.h>
#include <mda/jit/profiling/counter_plan.h>
#include <mda/jit/x64/registers.h>

#include <algorithm>
#include <string>
#include <vector>

namespace mda::jit::x64 {

struct Location {
  enum class In : uint8_t { reg, frame, constant, virtual_object };
  In in;
  ir::Type type;
  uint32_t slot;   // which local or stack slot it is; in a virtual object, the field's offset
  uint32_t index;  // a register, a word of the frame, or an index into the MachineCode's constants or virtual objects
  ir::Width width = ir::Width::i64;  // of a virtual object's field
};

// A run of one of the MachineCode's arrays.
struct Run {
  uint32_t first = 0, count = 0;
  template <class T>
  std::span<const T> of(const std::vector<T>& items) const {
    return std::span{items}.subspan(first, count);
  }
};

struct CodePosition {
  uint16_t scope, bci;

  bool operator==(const CodePosition&) const = default;
};

struct ScopeRecord {
  JavaMethod* method;
  CodePosition caller;  // unused in scope 0, the root
  bool skips_monitor;
};

struct FrameRecord {
  CodePosition at;
  uint32_t stack_depth;
  Run locations;
};

struct VirtualObject {
  Klass* klass;
  int32_t length;  // of an array
  Run fields;
  const Object* stand_in;  // as in VirtualShape
};

struct Site {
  uint32_t offset = 0;  // of the return address; one past the start of an instruction that faults
  ir::TrapKind trap;
  Guess guess;
  bool faults = false;
  CodePosition at;
  CodePosition origin;  // where a hoisted guard came from; otherwise `at`
  CountPoint count_point;
  uint32_t subject = 0;  // the address of the class, method, link slot or tally that the node names
  Run operands = {};     // of locations
  Run held_counts = {};  // of locations, whose `slot` is the address of a counter
  Run references = {};   // the live ones
  Run frames = {};       // innermost first
};

// The bytecode that the instructions from `offset` on were made for.
struct PositionMark {
  uint32_t offset;
  CodePosition at;
};

struct MachineCode {
  JavaMethod& root() const { return *scopes[0].method; }
  JavaMethod& method_at(CodePosition at) const { return *scopes[at.scope].method; }
  CodePosition position_at(uintptr_t address) const {
    const uintptr_t offset = address - reinterpret_cast<uintptr_t>(start);
    const auto after = std::partition_point(marks.begin(), marks.end(),
                                            [&](const PositionMark& mark) { return mark.offset <= offset; });
    return after == marks.begin() ? CodePosition{} : std::prev(after)->at;
  }
  // Visits the inlined activations, innermost first, until `visit` returns false.
  template <class Visit>
  bool for_each_scope(CodePosition at, Visit&& visit) const {
    for (; visit(at); at = scopes[at.scope].caller)
      if (at.scope == 0) return true;
    return false;
  }
  void clear_tables() {
    const auto clear = [](auto&... tables) { (tables.clear(), ...); };
    clear(sites, marks, scopes, frames, locations, references, constants, virtual_objects);
  }

  const uint8_t* start = nullptr;
  uint32_t size = 0;
  uint32_t instructions_size = 0;   // jump tables and constants follow
  uint32_t frame_words = 0;         // below the return address
  uint32_t outgoing_words = 0;      // at the frame's start, for arguments
  std::vector<Site> sites;          // by rising offset
  std::vector<PositionMark> marks;  // likewise
  std::vector<ScopeRecord> scopes;
  std::vector<FrameRecord> frames;
  std::vector<Location> locations;
  std::vector<uint32_t> references;  // each a register, or reg_count plus a word of the frame
  std::vector<uint64_t> constants;
  std::vector<VirtualObject> virtual_objects;
};

// What a listing says at an offset.
struct Remark {
  uint32_t offset;
  std::string text;
};

}  // namespace mda::jit::x64
